//! A chart with its caption, tooltips, table of values and image exports.

use leptos::html::Div;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Blob, HtmlCanvasElement, HtmlImageElement, Url};

use super::layout::{Card, Disclosure};
use super::popover::{ExportMenu, MenuAction};
use super::table::DataTable;
use crate::Error;
use crate::layout::format_css_hex;
use crate::report::chart::{ChartStyle, ChartTheme};
use crate::report::figures;
use crate::ui::browser::{
    acquire_2d_context, create_element, create_text_blob, download_blob, slugify, spawn_task,
    watch_element_size,
};
use crate::ui::state::AppState;

/// Width of an exported chart or dendrogram, in CSS pixels.
pub const IMAGE_EXPORT_WIDTH: u32 = 760;
/// PNG pixels per SVG pixel, which is enough for a slide.
const PNG_PIXEL_RATIO: u32 = 2;

async fn rasterize_svg(svg: &Blob) -> Option<Blob> {
    let (image, url) = (HtmlImageElement::new().ok()?, Url::create_object_url_with_blob(svg).ok()?);
    image.set_src(&url);
    let decoded = image.decode().await;
    _ = Url::revoke_object_url(&url);
    decoded.ok()?;
    let canvas: HtmlCanvasElement = create_element("canvas");
    canvas.set_width(image.width() * PNG_PIXEL_RATIO);
    canvas.set_height(image.height() * PNG_PIXEL_RATIO);
    let (width, height) = (canvas.width().into(), canvas.height().into());
    acquire_2d_context(&canvas)
        .draw_image_with_html_image_element_and_dw_and_dh(&image, 0.0, 0.0, width, height)
        .ok()?;
    let encoding = js_sys::Promise::new(&mut |resolve, _| _ = canvas.to_blob(&resolve));
    encoding.await.ok()?.dyn_into().ok()
}

/// Returns the SVG and PNG export actions. `render_svg` returns a file name stem and the SVG text.
pub fn build_image_export_actions(
    app: AppState,
    render_svg: Callback<(), Option<(String, String)>>,
) -> Vec<MenuAction> {
    let create_svg_blob = move || {
        let (name, svg) = untrack(|| render_svg.run(()))?;
        Some((slugify(&name), create_text_blob(&svg, "image/svg+xml")))
    };
    let save_png = move || {
        let Some((name, svg)) = create_svg_blob() else { return };
        spawn_task(async move {
            let error = Error::Failed(
                "the browser could not encode the PNG; export the image as SVG".into(),
            );
            if let Some(png) = app.report_error(rasterize_svg(&svg).await.ok_or(error)) {
                download_blob(&format!("{name}.png"), &png);
            }
        });
    };
    let save_svg = move || {
        _ = create_svg_blob().map(|(name, svg)| download_blob(&format!("{name}.svg"), &svg))
    };
    vec![MenuAction::new("Image as SVG", save_svg), MenuAction::new("Image as PNG", save_png)]
}

/// Returns the tooltip text of the mark under the pointer, and the CSS that positions it.
fn find_tooltip(
    event: &web_sys::PointerEvent,
    host: &web_sys::Element,
) -> Option<(String, String)> {
    let target = event_target::<web_sys::Element>(event);
    let text =
        target.first_element_child().filter(|child| child.tag_name() == "desc")?.text_content()?;
    let bounds = host.get_bounding_client_rect();
    let (x, y) =
        (f64::from(event.client_x()) - bounds.left(), f64::from(event.client_y()) - bounds.top());
    let left_percent = 100.0 * x / bounds.width();
    Some((
        text,
        format!("left:{left_percent}%;top:{y}px;translate:-{left_percent}% calc(-100% - 12px)"),
    ))
}

#[component]
pub fn ChartView(figure: Memo<Option<figures::ReportFigure>>) -> impl IntoView {
    let (app, host, tooltip) =
        (AppState::from_context(), NodeRef::<Div>::new(), RwSignal::new(None));
    let size = watch_element_size(host);
    let width = Memo::new(move |_| size.get()[0] as u32);
    let svg = move || {
        let style = ChartStyle { theme: select_chart_theme(app), width: width.get() };
        let svg = figure
            .read()
            .as_ref()
            .filter(|_| style.width > 0)
            .map(|figure| figure.render_svg(&style));
        // Native `<title>` tooltips are delayed and unavailable on touch screens, so they are
        // replaced.
        svg.unwrap_or_default().replace("<title>", "<desc>").replace("</title>", "</desc>")
    };
    let update_tooltip =
        move |event| tooltip.set(host.get_untracked().and_then(|host| find_tooltip(&event, &host)));
    view! {
        <div class="chart" node_ref=host on:pointermove=update_tooltip on:pointerdown=update_tooltip>
            <div inner_html=svg on:mouseleave=move |_| tooltip.set(None)></div>
            {move || {
                tooltip
                    .get()
                    .map(|(text, style)| {
                        view! {
                            <div class="tooltip" style=style>
                                {text}
                            </div>
                        }
                    })
            }}
        </div>
    }
}

fn select_chart_theme(app: AppState) -> ChartTheme {
    if app.is_dark.get() { ChartTheme::DARK } else { ChartTheme::LIGHT }
}

/// A chart in a card, which is rendered only while `figure` is `Some`.
#[component]
pub fn FigureCard(
    figure: Memo<Option<figures::ReportFigure>>,
    /// Controls beside the title.
    #[prop(optional, into)]
    tools: ViewFn,
    #[prop(optional)] class: &'static str,
) -> impl IntoView {
    let app = AppState::from_context();
    let is_present = Memo::new(move |_| figure.read().is_some());
    let create_text_signal = move |selector: fn(&figures::ReportFigure) -> &String| {
        Signal::derive(move || figure.read().as_ref().map(selector).cloned().unwrap_or_default())
    };
    let (title, caption) =
        (create_text_signal(|figure| &figure.title), create_text_signal(|figure| &figure.caption));
    let render_svg = Callback::new(move |()| {
        let (figure, theme) = (figure.get()?, select_chart_theme(app));
        let svg_tag = format!("<svg style=\"background:{}\"", format_css_hex(theme.background));
        let svg = figure
            .render_svg(&ChartStyle { theme, width: IMAGE_EXPORT_WIDTH })
            .replacen("<svg", &svg_tag, 1);
        Some((figure.title, svg))
    });
    let render_values = move || {
        figure.read().as_ref().map(|figure| view! { <DataTable table=figure.to_table() /> })
    };
    move || {
        is_present.get().then(|| {
            let tools = view! {
                {tools.run()}
                <ExportMenu content_name=title.get_untracked() actions=build_image_export_actions(app, render_svg) />
            };
            view! {
                <Card title class tools=tools.into_any()>
                    <p class="hint">{caption}</p>
                    <ChartView figure />
                    <Disclosure summary="Values as a table">{render_values}</Disclosure>
                </Card>
            }
        })
    }
}

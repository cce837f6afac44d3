//! Help and menu popovers. The native Popover API handles their keys, focus and dismissal.

use leptos::html::{Button, Div};
use leptos::prelude::*;

use crate::ui::browser::generate_element_id;

/// In CSS pixels. It must match the stylesheet.
const POPOVER_WIDTH: f64 = 288.0;
const POPOVER_MARGIN: f64 = 6.0;

/// Positions `popover` below `button`, or above it if the button is low in the viewport.
fn position_popover(button: &web_sys::Element, popover: &web_sys::HtmlElement) -> Option<()> {
    let (anchor, root) = (button.get_bounding_client_rect(), document().document_element()?);
    let (width, height) = (f64::from(root.client_width()), f64::from(root.client_height()));
    let left = anchor.left().min(width - POPOVER_WIDTH - POPOVER_MARGIN).max(POPOVER_MARGIN);
    let (edge, offset) = match anchor.bottom() < 0.6 * height {
        true => ("top", anchor.bottom() + POPOVER_MARGIN),
        false => ("bottom", height - anchor.top() + POPOVER_MARGIN),
    };
    let max_height = height - offset - POPOVER_MARGIN;
    let style = format!("left:{left}px;{edge}:{offset}px;max-height:{max_height}px");
    popover.set_attribute("style", &style).ok()
}

#[component]
fn Popover(
    class: &'static str,
    label: String,
    button_text: &'static str,
    children: Children,
) -> impl IntoView {
    let (id, button, popover) =
        (generate_element_id(), NodeRef::<Button>::new(), NodeRef::<Div>::new());
    let on_open = move |_| {
        button
            .get_untracked()
            .zip(popover.get_untracked())
            .map(|(button, popover)| position_popover(&button, &popover));
    };
    let target = id.clone();
    let on_click = move |event: web_sys::MouseEvent| {
        if event_target::<web_sys::Element>(&event).tag_name() == "BUTTON" {
            popover.get_untracked().map(|popover| popover.hide_popover());
        }
    };
    view! {
        <button
            type="button"
            node_ref=button
            class=class
            aria-label=label
            popovertarget=target
            on:click=on_open
        >
            {button_text}
        </button>
        <div
            node_ref=popover
            id=id
            popover="auto"
            class=format!("popover popover-{class}")
            on:click=on_click
        >
            {children()}
        </div>
    }
}

/// A question mark button that shows `text` as the explanation of `term`.
#[component]
pub fn HelpPopover(
    #[prop(into)] term: String,
    #[prop(into)] text: Signal<String>,
) -> impl IntoView {
    view! {
        <Popover class="help" label=format!("Explain: {term}") button_text="?">
            {text}
        </Popover>
    }
}

/// The label and the handler of one [`ExportMenu`] item.
#[derive(Clone)]
pub struct MenuAction(pub String, pub Callback<()>);

impl MenuAction {
    pub fn new(label: impl Into<String>, handler: impl Fn() + Send + Sync + 'static) -> Self {
        let handler: Box<dyn Fn() + Send + Sync> = Box::new(handler);
        Self::from_boxed(label.into(), handler)
    }

    fn from_boxed(label: String, handler: Box<dyn Fn() + Send + Sync>) -> Self {
        Self(label, Callback::new(move |()| handler()))
    }
}

/// A menu of export actions. `content_name` completes its accessible name.
#[component]
pub fn ExportMenu(#[prop(into)] content_name: String, actions: Vec<MenuAction>) -> impl IntoView {
    let render_item =
        |MenuAction(label, on_press)| view! { <super::controls::Button label on_press /> };
    view! {
        <Popover class="menu" label=format!("Export {content_name}") button_text="Export">
            {actions.into_iter().map(render_item).collect_view()}
        </Popover>
    }
}

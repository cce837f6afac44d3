//! The canvas colours of the light and dark themes.

use crate::layout::Rgb;
use crate::report::chart::ChartTheme;

/// The canvas colours, which must match the charts and the stylesheet.
#[derive(Clone, Copy, PartialEq)]
pub struct CanvasTheme {
    pub background: Rgb,
    pub text: Rgb,
    pub muted: Rgb,
}

impl CanvasTheme {
    pub fn new(is_dark: bool) -> Self {
        let (theme, muted) = match is_dark {
            true => (ChartTheme::DARK, [0x5b, 0x63, 0x72]),
            false => (ChartTheme::LIGHT, [0xbc, 0xc2, 0xcc]),
        };
        Self { background: theme.background, text: theme.foreground, muted }
    }
}

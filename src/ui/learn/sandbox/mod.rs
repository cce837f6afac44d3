//! The sandbox editor, in which a graph is drawn and coloured, with undo and redo.

mod editor;
mod overlay;
mod toolbar;

pub use editor::SandboxEditor;

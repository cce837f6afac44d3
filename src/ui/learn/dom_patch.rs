//! In-place DOM updates, which let CSS transitions animate a diagram's elements.

use wasm_bindgen::JsCast;
use web_sys::{Element, Node};

use crate::ui::browser::create_element;

/// Updates the children of `container` to match `markup`, reusing elements by child index.
pub fn patch_inner_html(container: &Element, markup: &str) {
    let target: Element = create_element("div");
    target.set_inner_html(markup);
    patch_children(container, &target);
}

fn patch_children(current: &Node, target: &Node) {
    let (mut old, mut new) = (current.first_child(), target.first_child());
    while old.is_some() || new.is_some() {
        let next = [&old, &new].map(|node| node.as_ref().and_then(Node::next_sibling));
        match (old, new) {
            (Some(old), Some(new)) if old.is_equal_node(Some(&new)) => {}
            (Some(old), Some(new))
                if old.has_type::<Element>() && old.node_name() == new.node_name() =>
            {
                patch_attributes(old.unchecked_ref(), new.unchecked_ref());
                patch_children(&old, &new);
            }
            (Some(old), Some(new)) => _ = current.replace_child(&new, &old),
            (Some(old), None) => _ = current.remove_child(&old),
            (None, new) => _ = new.map(|new| current.append_child(&new)),
        }
        [old, new] = next;
    }
}

fn patch_attributes(current: &Element, target: &Element) {
    for name in current.get_attribute_names().concat(&target.get_attribute_names()) {
        let name = name.as_string().unwrap_or_default();
        _ = match target.get_attribute(&name) {
            Some(value) => current.set_attribute(&name, &value),
            None => current.remove_attribute(&name),
        };
    }
}

//! Statistical analyses of finished results. They return data, which `report` renders as text.

pub(super) mod correlation;
pub(super) mod properties;
pub(crate) mod ranking;
pub(super) mod verdict;

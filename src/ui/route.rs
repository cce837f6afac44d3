//! Parsing and formatting of the URL fragment: `#/explore?data=sample:karate&panel=louvain&seed=2`.
//!
//! This module uses no browser API.

use std::str::FromStr;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Page {
    #[default]
    Explore,
    Compare,
    Learn,
}

impl Page {
    pub const ALL: [Self; 3] = [Self::Explore, Self::Compare, Self::Learn];

    fn name(self) -> &'static str {
        match self {
            Self::Explore => "explore",
            Self::Compare => "compare",
            Self::Learn => "learn",
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Explore => "Explore",
            Self::Compare => "Compare",
            Self::Learn => "Learn",
        }
    }
}

/// One page's ordered query parameters. A key may repeat.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct QueryParams(Vec<(String, String)>);

impl QueryParams {
    pub fn pairs(&self) -> &[(String, String)] {
        &self.0
    }

    pub fn get_all(&self, key: &str) -> Vec<String> {
        self.0.iter().filter(|pair| pair.0 == key).map(|pair| pair.1.clone()).collect()
    }

    pub fn get<T: FromStr>(&self, key: &str) -> Option<T> {
        self.get_all(key).first()?.parse().ok()
    }

    pub fn set_all(&mut self, key: &str, values: Vec<String>) {
        self.remove(&[key]);
        self.0.extend(values.into_iter().map(|value| (key.to_owned(), value)));
    }

    pub fn set(&mut self, key: &str, value: impl ToString) {
        self.set_all(key, vec![value.to_string()]);
    }

    pub fn remove(&mut self, keys: &[&str]) {
        self.0.retain(|pair| !keys.contains(&pair.0.as_str()));
    }
}

/// The state in the URL. The dataset is shared, and each page retains its query while inactive.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Route {
    pub page: Page,
    pub data: Option<String>,
    /// The name of the open lesson, or empty for the lesson list.
    pub lesson: String,
    /// In embed mode, the comma-separated parts to show.
    pub embed: Option<String>,
    queries: [QueryParams; Page::ALL.len()],
}

impl Route {
    pub fn query_mut(&mut self, page: Page) -> &mut QueryParams {
        &mut self.queries[page as usize]
    }

    pub fn query(&self, page: Page) -> &QueryParams {
        &self.queries[page as usize]
    }

    /// Sets the dataset, and removes the parameters that refer to the previous one.
    pub fn set_data(&mut self, data: Option<String>) {
        if self.data != data {
            self.data = data;
            self.query_mut(Page::Explore).remove(&["node", "community", "scope", "camera"]);
            self.query_mut(Page::Compare).remove(&["results", "first", "second"]);
        }
    }

    /// Returns the URL fragment of the lesson `name` with default controls, or of the lesson list.
    pub fn format_lesson_hash(&self, name: &str) -> String {
        let (data, embed) = (self.data.clone(), self.embed.clone());
        Self { data, embed, lesson: name.to_owned(), ..Self::default() }.format_hash(Page::Learn)
    }

    /// Updates the route from the URL fragment `hash`. The other pages retain their queries.
    pub fn apply_hash(&mut self, hash: &str, is_in_iframe: bool) {
        let (path, query) = hash.split_once('?').unwrap_or((hash, ""));
        let path = path.trim_matches(['#', '/']);
        let (name, lesson) = path.split_once('/').unwrap_or((path, ""));
        self.page = Page::ALL.into_iter().find(|page| page.name() == name).unwrap_or_default();
        let mut query =
            QueryParams(form_urlencoded::parse(query.as_bytes()).into_owned().collect());
        // Links in a lesson's text specify neither `data` nor `embed`, so both are inherited.
        let (mut data, inherited_embed) =
            (query.get("data"), self.embed.take().filter(|_| is_in_iframe));
        if self.page == Page::Learn && self.lesson != lesson {
            (self.lesson, data) = (lesson.to_owned(), data.or(self.data.clone()));
        }
        self.set_data(data);
        self.embed = query.get("embed").or(inherited_embed);
        query.remove(&["data", "embed"]);
        *self.query_mut(self.page) = query;
    }

    /// Returns the URL fragment, including `#`, that opens `page` with this state.
    pub fn format_hash(&self, page: Page) -> String {
        let mut query = form_urlencoded::Serializer::new(String::new());
        query.extend_pairs(self.data.iter().map(|data| ("data", data)));
        query.extend_pairs(&self.query(page).0);
        query.extend_pairs(self.embed.iter().map(|parts| ("embed", parts)));
        let lesson = if page == Page::Learn { &self.lesson } else { "" };
        // These characters are valid in a fragment, and frequent enough to affect readability.
        let query = query.finish().replace("%3A", ":").replace("%3D", "=").replace("%2C", ",");
        let separator_for = |separator, part: &str| if part.is_empty() { "" } else { separator };
        format!(
            "#/{}{}{lesson}{}{query}",
            page.name(),
            separator_for("/", lesson),
            separator_for("?", &query)
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse_hash(hash: &str) -> Route {
        let mut route = Route::default();
        route.apply_hash(hash, false);
        route
    }

    #[test]
    fn links_of_version_0_1_0_round_trip() {
        for hash in [
            "#/explore?data=sample:lfr:mixing=0.4&panel=louvain:resolution=2&panel=truth&seed=3",
            "#/compare?data=sample:fraud&task=anomaly&detector=louvain&detector=leiden&repeats=3",
            "#/learn/louvain?figure=run&embed=settings,tools",
            "#/explore?camera=-0.2500,0.1000,3.00&node=4",
            "#/learn",
        ] {
            let route = parse_hash(hash);
            assert_eq!(route.format_hash(route.page), hash);
        }
    }

    #[test]
    fn parses_page_lesson_and_parameters() {
        let route = parse_hash("#/explore?data=sample:lfr:mixing=0.4&panel=a:k=2&panel=b&seed=3");
        let query = route.query(Page::Explore);
        assert_eq!(route.data.as_deref(), Some("sample:lfr:mixing=0.4"));
        assert_eq!(query.get_all("panel"), ["a:k=2", "b"]);
        assert_eq!((query.get::<u64>("seed"), query.get::<String>("data")), (Some(3), None));

        let route = parse_hash("#/learn/louvain?embed=settings,tools");
        assert_eq!((route.page, &*route.lesson), (Page::Learn, "louvain"));
        assert_eq!(route.embed.as_deref(), Some("settings,tools"));
    }

    #[test]
    fn reserved_characters_round_trip() {
        for value in ["a&b=c", "#?/", "risky, a|b", "100% + 1", "%3A%2C", "é\n", ""] {
            let mut route = Route { page: Page::Compare, ..Route::default() };
            route.set_data(Some(format!("url:{value}")));
            route.query_mut(Page::Compare).set("task", value);
            assert_eq!(parse_hash(&route.format_hash(Page::Compare)), route, "{value:?}");
        }
    }

    #[test]
    fn malformed_values_are_ignored() {
        for hash in ["", "#", "#/", "#/unknown/path", "#?&&"] {
            assert_eq!(parse_hash(hash), Route::default(), "{hash:?}");
        }
        let route = parse_hash("#/compare?folds=-1&repeats&seed=18446744073709551616&row=%ff%");
        let query = route.query(Page::Compare);
        assert_eq!(["folds", "repeats", "seed"].map(|key| query.get::<u64>(key)), [None; 3]);
        assert_eq!(query.get_all("row"), ["\u{fffd}%"]);
    }

    #[test]
    fn changing_the_dataset_removes_node_indexes() {
        let mut route = parse_hash("#/explore?data=sample:karate&node=3&community=1&seed=2");
        route.apply_hash("#/compare?data=sample:karate&first=1&second=2&folds=3", false);
        let original = route.clone();
        route.set_data(Some("sample:karate".into()));
        assert_eq!(route, original);

        route.set_data(Some("sample:lfr".into()));
        assert_eq!(route.format_hash(Page::Explore), "#/explore?data=sample:lfr&seed=2");
        assert_eq!(route.format_hash(Page::Compare), "#/compare?data=sample:lfr&folds=3");
    }

    #[test]
    fn lesson_links_inherit_dataset_always_and_embed_mode_only_in_iframe() {
        for (is_in_iframe, expected) in
            [(true, "#/learn/b?data=local:1f&embed=tools"), (false, "#/learn/b?data=local:1f")]
        {
            let mut route = parse_hash("#/learn/a?data=local:1f&embed=tools");
            route.apply_hash("#/learn/b", is_in_iframe);
            assert_eq!(route.format_hash(Page::Learn), expected);
        }
    }
}

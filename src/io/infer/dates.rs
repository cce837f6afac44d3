//! Recognises a column of dates or times of day.

use crate::io::table::ProfiledTable;

const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

/// How surely a text is a date.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DateEvidence {
    /// It could also be an id, as `1.2.20` or `2020-11` could.
    Weak,
    /// It has a day and a four-digit year or a month's name, or is a time of day.
    Strong,
}

/// Returns the weakest evidence among the values of `column`; `None` if one is not a date.
pub fn find_date_evidence(table: &ProfiledTable, column: usize) -> Option<DateEvidence> {
    let has_all =
        |evidence| table.all_cells_match(column, |text| classify_date(text) >= Some(evidence));
    let is_text = table.column_profile(column).number_count() == 0;
    [DateEvidence::Strong, DateEvidence::Weak]
        .into_iter()
        .find(|&evidence| is_text && has_all(evidence))
}

fn classify_date(text: &str) -> Option<DateEvidence> {
    let is_in = |part: &str, range: std::ops::RangeInclusive<u32>| {
        part.parse().is_ok_and(|number| range.contains(&number))
    };
    let is_year = |part: &str| is_in(part, 1800..=2200);
    let is_month_name =
        |part: &str| part.get(..3).is_some_and(|prefix| MONTHS.contains(&&*prefix.to_lowercase()));
    let is_month = |part: &str| is_in(part, 1..=12) || is_month_name(part);
    let is_day_and_month =
        |a: &str, b: &str| is_in(a, 1..=31) && is_month(b) || is_month(a) && is_in(b, 1..=31);
    // ISO 8601 puts a `T` between the date and the time.
    let date =
        text.split_once('T').filter(|(date, _)| date.len() == 10).map_or(text, |(date, _)| date);
    let parts: Vec<&str> =
        date.split(['-', '/', '.', ' ', ',']).filter(|part| !part.is_empty()).take(4).collect();
    let date_parts = parts
        .split_last()
        .filter(|(last, _)| last.contains(':'))
        .map_or(&parts[..], |(_, others)| others);
    match *date_parts {
        [] => {
            let (hours, rest) = parts.first()?.split_once(':')?;
            (is_in(hours, 0..=24)
                && rest.split(':').all(|part| part.len() == 2 && is_in(part, 0..=59)))
            .then_some(DateEvidence::Strong)
        }
        [year, a, b] | [a, b, year] if is_year(year) && is_day_and_month(a, b) => {
            Some(DateEvidence::Strong)
        }
        [a, b, year] if year.len() == 2 && is_in(year, 0..=99) && is_day_and_month(a, b) => {
            Some(DateEvidence::Weak)
        }
        [year, month] | [month, year] if is_year(year) && is_month(month) => {
            Some(DateEvidence::Weak)
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn distinguishes_dates_from_ids() {
        for (expected, texts) in [
            (
                Some(DateEvidence::Strong),
                &[
                    "2024-03-01",
                    "2024-03-01T10:45:00Z",
                    "31/12/2020 10:45",
                    "21-Jan-2020",
                    "March 5, 2020",
                    "10:45",
                ][..],
            ),
            (Some(DateEvidence::Weak), &["2020-11", "Nov 2020", "1/2/20"]),
            (None, &["101-201-1001", "1.0.1", "2024-13-40", "Tom", "a:b", "10.0.0.1", ""]),
        ] {
            texts.iter().for_each(|text| assert_eq!(classify_date(text), expected, "{text}"));
        }
    }
}

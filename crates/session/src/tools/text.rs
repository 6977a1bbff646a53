//! Tables and plurals, as the tools write them.

pub(super) fn plural(count: usize) -> &'static str {
    if count == 1 { "" } else { "s" }
}

/// The width of the widest cell in each column.
pub(super) fn column_widths(rows: &[Vec<String>]) -> Vec<usize> {
    let widest = |column: usize| rows.iter().map(|row| row[column].len()).max().unwrap_or(0);
    (0..rows.first().map_or(0, Vec::len)).map(widest).collect()
}

/// Cells padded to their widths. A cell without a width is left as it is.
pub(super) fn padded(row: &[String], widths: &[usize], separator: &str) -> String {
    let widths = widths.iter().copied().chain(std::iter::repeat(0));
    let cells = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}"));
    cells.collect::<Vec<_>>().join(separator)
}

/// A header row.
pub(super) fn titles(header: &[&str]) -> Vec<String> {
    header.iter().copied().map(String::from).collect()
}

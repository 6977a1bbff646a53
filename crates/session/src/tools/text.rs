//! Tables, plurals and numbers, as the tools write them.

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

/// A `double` or a `float` as Java prints it: `1024.0`, and from ten million up `1.048576E7`.
pub(super) fn java_decimal<T>(number: T) -> String
where
    T: Copy + Into<f64> + std::fmt::Display + std::fmt::UpperExp,
{
    let size = number.into().abs();
    let text = match size {
        _ if size.is_nan() => return "NaN".into(),
        f64::INFINITY => return number.to_string().replace("inf", "Infinity"),
        0.0 | 1e-3..1e7 => number.to_string(),
        _ => format!("{number:E}"),
    };
    let (digits, exponent) = text.split_at(text.find('E').unwrap_or(text.len()));
    [digits, if digits.contains('.') { "" } else { ".0" }, exponent].concat()
}

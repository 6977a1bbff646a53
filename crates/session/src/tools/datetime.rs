//! `--to-datetime`. A run's clock starts at 1970-01-01T00:00:00.000Z.

use super::{Exception, Outcome};

/// Milliseconds since 1970, from `2024-05-01T12:00:00.000` with or without a zone.
pub(super) fn parse(text: &str) -> Outcome<i64> {
    let refusal = |message: &str| {
        let message = ["java.text.ParseException: ", message].concat();
        Exception::of("java.lang", "RuntimeException", message).into()
    };
    let Some((date, time)) = text.split_once('T') else {
        return Err(refusal(
            "Error parsing timestamp. It does not contain a 'T' according to ISO8601 format",
        ));
    };
    let (clock, zone) = time.split_at(time.find(['+', '-', 'Z']).unwrap_or(time.len()));
    let assumed = if zone.is_empty() { "Z" } else { "" };
    millis(date, clock, zone)
        .ok_or_else(|| refusal(&format!("Unparseable date: \"{text}{assumed}\"")))
}

fn numbers(text: &str) -> Option<Vec<i64>> {
    text.split(['-', ':', '.']).map(|part| part.parse::<u16>().ok().map(i64::from)).collect()
}

fn millis(date: &str, clock: &str, zone: &str) -> Option<i64> {
    let [year, month @ 1..=12, day @ 1..=31] = numbers(date)?[..] else { return None };
    let [hour @ ..24, minute @ ..60, second @ ..60, milli @ ..1000] = numbers(clock)?[..] else {
        return None;
    };
    let days = days_before(year, month) + day - 1;
    let east = match (zone.get(..1), zone.get(1..).and_then(numbers).as_deref()) {
        (None | Some("Z"), _) => 0,
        (Some(sign), Some([hours, minutes @ ..])) => {
            (hours * 60 + minutes.first().unwrap_or(&0)) * if sign == "+" { 1 } else { -1 }
        }
        _ => return None,
    };
    let minutes = (days * 24 + hour) * 60 + minute - east;
    (days < days_before(year, month + 1)).then_some((minutes * 60 + second) * 1_000 + milli)
}

/// Counts years from March, which puts the leap day last.
fn days_before(year: i64, month: i64) -> i64 {
    let (year, month) = if month > 2 { (year, month - 3) } else { (year - 1, month + 9) };
    year * 365 + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 - 719_468
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn dates_count_from_1970() {
        assert_eq!(parse("1970-01-01T00:01:02.003").ok(), Some(62_003));
        assert_eq!(parse("2024-02-29T09:00:00.000+09:00").ok(), Some(1_709_164_800_000));
        for text in ["2023-02-29T00:00:00.000", "2024-01-01", "2024-01-01T00:00:00"] {
            assert!(parse(text).is_err(), "{text}");
        }
    }
}

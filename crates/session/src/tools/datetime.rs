//! `--to-datetime`. A run's clock starts at 1970-01-01T00:00:00.000Z.

use jiff::SignedDuration;
use jiff::civil::{self, Date, Time};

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

fn numbers(text: &str) -> Option<Vec<u16>> {
    text.split(['-', ':', '.']).map(|part| part.parse().ok()).collect()
}

/// Java's `SimpleDateFormat` takes each field as a number of any width, so `.5` is 5 ms. An ISO 8601
/// parser would read that as 500, which is why the fields are split here.
fn millis(date: &str, clock: &str, zone: &str) -> Option<i64> {
    // Java's calendar has no year 0.
    let [year @ (1..), month, day] = numbers(date)?[..] else { return None };
    let [hour, minute, second, milli @ ..1000] = numbers(clock)?[..] else { return None };
    let small = |field: u16| i8::try_from(field).ok();
    let date = Date::new(year.try_into().ok()?, small(month)?, small(day)?).ok()?;
    let time =
        Time::new(small(hour)?, small(minute)?, small(second)?, i32::from(milli) * 1_000_000)
            .ok()?;
    let local = date.to_datetime(time).duration_since(civil::datetime(1970, 1, 1, 0, 0, 0, 0));
    (local - offset(zone)?).as_millis().try_into().ok()
}

/// How far east of UTC a zone such as `+09:00` is.
fn offset(zone: &str) -> Option<SignedDuration> {
    let sign = match zone.get(..1) {
        None | Some("Z") => return Some(SignedDuration::ZERO),
        Some("+") => 1,
        Some(_) => -1,
    };
    let fields = numbers(&zone[1..])?;
    let field = |index: usize| fields.get(index).map_or(0, |&field| i64::from(field));
    Some(SignedDuration::from_mins(sign * (field(0) * 60 + field(1))))
}

#[cfg(test)]
mod tests {
    use super::parse;
    use crate::tools::EarlyReturn;

    #[test]
    fn dates_count_from_1970() {
        assert_eq!(parse("1970-01-01T00:01:02.003").ok(), Some(62_003));
        assert_eq!(parse("1970-1-1T0:0:0.5-01").ok(), Some(3_600_005));
        assert_eq!(parse("2024-02-29T09:00:00.000+09:00").ok(), Some(1_709_164_800_000));
    }

    #[test]
    fn a_bad_date_throws_javas_exception() {
        for (text, message) in [
            ("2023-02-29T00:00:00.000", r#"Unparseable date: "2023-02-29T00:00:00.000Z""#),
            ("0000-02-29T00:00:00.000", r#"Unparseable date: "0000-02-29T00:00:00.000Z""#),
            ("2024-01-01T00:00:00", r#"Unparseable date: "2024-01-01T00:00:00Z""#),
            (
                "2024-01-01",
                "Error parsing timestamp. It does not contain a 'T' according to ISO8601 format",
            ),
        ] {
            let Err(EarlyReturn::Thrown(exception)) = parse(text) else {
                panic!("{text} is taken")
            };
            assert_eq!(exception.message, format!("java.text.ParseException: {message}"));
        }
    }
}

//! `Date.parse`: the standard's format, and the looser spellings that browsers take.

use super::calendar::{self, MONTHS, MS_PER_MINUTE};

/// Year, month (from 1), day, hour, minute, second and millisecond, and the minutes ahead of UTC unless the time is local.
type Reading = ([i64; 7], Option<i64>);

const ZONES: [(&str, i64); 12] = [
    ("z", 0),
    ("ut", 0),
    ("utc", 0),
    ("gmt", 0),
    ("edt", -4),
    ("est", -5),
    ("cdt", -5),
    ("cst", -6),
    ("mdt", -6),
    ("mst", -7),
    ("pdt", -7),
    ("pst", -8),
];

/// The time value, or NaN. `to_utc` is for text that names no zone.
pub fn parse(text: &[u8], to_utc: impl FnOnce(f64) -> f64) -> f64 {
    let Some((mut fields, offset)) = standard(Cursor(text)).or_else(|| loose(Cursor(text))).filter(is_in_range) else {
        return f64::NAN;
    };
    fields[calendar::MONTH] -= 1;
    let time = calendar::join(fields.map(|field| field as f64));
    calendar::clip(offset.map_or_else(|| to_utc(time), |minutes| time - (minutes * MS_PER_MINUTE) as f64))
}

fn is_in_range(&([_, month, day, hour, minute, second, millisecond], _): &Reading) -> bool {
    let is_time = (hour < 24 && minute < 60 && second < 60) || (hour, minute, second, millisecond) == (24, 0, 0, 0);
    is_time && (1..=12).contains(&month) && (1..=31).contains(&day)
}

struct Cursor<'a>(&'a [u8]);

impl<'a> Cursor<'a> {
    fn eat(&mut self, expected: u8) -> bool {
        self.0.strip_prefix(&[expected]).map(|rest| self.0 = rest).is_some()
    }

    fn take_while(&mut self, wanted: impl Fn(&u8) -> bool) -> &'a [u8] {
        let taken;
        (taken, self.0) = self.0.split_at(self.0.iter().take_while(|&byte| wanted(byte)).count());
        taken
    }

    fn sign(&mut self) -> Option<i64> {
        if self.eat(b'-') { Some(-1) } else { self.eat(b'+').then_some(1) }
    }

    /// A number and how many digits it has.
    fn number(&mut self) -> Option<(i64, usize)> {
        let digits = self.take_while(u8::is_ascii_digit);
        let value = digits.iter().fold(0, |value: i64, digit| (value * 10 + i64::from(digit - b'0')).min(999_999_999));
        (!digits.is_empty()).then_some((value, digits.len()))
    }

    fn fixed(&mut self, length: usize) -> Option<i64> {
        self.number().filter(|number| number.1 == length).map(|number| number.0)
    }

    /// The milliseconds in the digits after a decimal point.
    fn fraction(&mut self) -> Option<i64> {
        let digits = self.take_while(u8::is_ascii_digit);
        (!digits.is_empty())
            .then(|| digits.iter().zip([100, 10, 1]).map(|(digit, weight)| i64::from(digit - b'0') * weight).sum())
    }

    /// What may follow the seconds in a loose spelling.
    fn milliseconds(&mut self) -> Option<i64> {
        if self.eat(b':') {
            return self.number().map(|number| number.0).filter(|&milliseconds| milliseconds < 1000);
        }
        if self.eat(b'.') { self.fraction() } else { Some(0) }
    }

    /// `h`, `hh`, `hmm`, `hhmm` or `hh:mm`, as minutes.
    fn offset(&mut self) -> Option<i64> {
        match self.number()? {
            (hours, _) if self.eat(b':') => Some(hours * 60 + self.number().filter(|minutes| minutes.0 < 60)?.0),
            (hours, 1 | 2) => Some(hours * 60),
            (both, 3 | 4) => Some(both / 100 * 60 + both % 100),
            _ => None,
        }
    }

    fn skip_comment(&mut self) {
        let mut depth = 0;
        while let Some(&byte) = self.0.split_off_first() {
            depth += i32::from(byte == b'(') - i32::from(byte == b')');
            if depth == 0 {
                return;
            }
        }
    }
}

/// <https://tc39.es/ecma262/#sec-date-time-string-format>
fn standard(mut text: Cursor) -> Option<Reading> {
    let year = match text.sign() {
        // There is no negative year 0, and the looser reading must not get a try at it.
        Some(-1) if text.0.starts_with(b"000000") => return Some(([0; 7], None)),
        Some(sign) => sign * text.fixed(6)?,
        None => text.fixed(4)?,
    };
    let mut fields = [year, 1, 1, 0, 0, 0, 0];
    for field in &mut fields[calendar::MONTH..=calendar::DAY] {
        if text.eat(b'-') {
            *field = text.fixed(2)?;
        }
    }
    if text.0.is_empty() {
        return Some((fields, Some(0)));
    }
    (text.eat(b'T') || text.eat(b't')).then_some(())?;
    fields[calendar::HOUR] = text.fixed(2)?;
    text.eat(b':').then_some(())?;
    fields[calendar::MINUTE] = text.fixed(2)?;
    if text.eat(b':') {
        fields[calendar::SECOND] = text.fixed(2)?;
        if text.eat(b'.') {
            fields[calendar::MILLISECOND] = text.fraction()?;
        }
    }
    let offset = match text.sign() {
        Some(sign) if text.0.len() >= 4 => Some(sign * text.offset().filter(|&minutes| minutes < 24 * 60)?),
        Some(_) => return None,
        None => (text.eat(b'Z') || text.eat(b'z')).then_some(0),
    };
    text.0.is_empty().then_some((fields, offset))
}

/// Numbers, month names, a time and a zone, in almost any order and with almost any punctuation.
fn loose(mut text: Cursor) -> Option<Reading> {
    let (mut numbers, mut named_month) = (Vec::new(), None);
    let (mut time, mut offset): (Option<[i64; 4]>, Option<i64>) = (None, None);
    while let Some(&next) = text.0.first() {
        let has_numbers = !numbers.is_empty() || time.is_some();
        if let Some((number, _)) = text.number() {
            if time.is_none() && text.eat(b':') {
                let minute = text.number().map_or(0, |minute| minute.0);
                let second = if text.eat(b':') { text.number()?.0 } else { 0 };
                time = Some([number, minute, second, text.milliseconds()?]);
            } else if numbers.len() < 3 {
                numbers.push(number);
                text.eat(b'-');
            } else {
                return None;
            }
        } else if next.is_ascii_alphabetic() {
            let word = text.take_while(u8::is_ascii_alphabetic);
            let is = |name: &str| word.eq_ignore_ascii_case(name.as_bytes());
            let starts_as =
                |name: &&str| word.get(..3).is_some_and(|start| start.eq_ignore_ascii_case(name.as_bytes()));
            if let Some([hour, ..]) = &mut time
                && (is("am") || is("pm"))
            {
                *hour = (*hour <= 12).then_some(*hour % 12 + if is("pm") { 12 } else { 0 })?;
            } else if let Some(month) = MONTHS.iter().position(starts_as) {
                named_month = Some(month as i64 + 1);
                text.eat(b'-');
            } else if let Some((_, hours)) = ZONES.iter().find(|zone| has_numbers && is(zone.0)) {
                offset = Some(hours * 60);
            } else if has_numbers || text.0.first().is_some_and(u8::is_ascii_digit) {
                // Unknown words, such as weekdays, may only lead.
                return None;
            }
        } else if next == b'(' {
            text.skip_comment();
        } else if let Some(sign) = text.sign() {
            if time.is_some() || offset == Some(0) {
                offset = Some(sign * text.offset()?);
            } else if sign < 0 && named_month.is_some() && numbers.len() == 1 && text.0.len() >= 4 {
                // `toString` spells a year before 0 like this.
                numbers.push(-text.number()?.0);
            } else if has_numbers {
                return None;
            }
        } else if next == b')' && has_numbers {
            return None;
        } else {
            text.0 = &text.0[1..];
        }
    }
    let [year, month, day] = arrange(&numbers, named_month)?;
    let [hour, minute, second, millisecond] = time.unwrap_or_default();
    Some(([year, month, day, hour, minute, second, millisecond], offset))
}

/// Decides which number is the year, the month and the day. Month comes before day, and a missing year is 2001.
fn arrange(numbers: &[i64], named_month: Option<i64>) -> Option<[i64; 3]> {
    let [first, second, third] = [*numbers.first()?, *numbers.get(1).unwrap_or(&1), *numbers.get(2).unwrap_or(&1)];
    let [year, month, day] = match (named_month, (1..=31).contains(&first)) {
        (None, true) => [third, first, second],
        (None, false) => [first, second, third],
        (Some(month), true) => [second, month, first],
        (Some(month), false) => [first, month, second],
    };
    let century = match year {
        0..50 => 2000,
        50..100 => 1900,
        _ => 0,
    };
    Some([century + year, month, day])
}

#[test]
fn spellings() {
    for text in [
        "2011-10-10T14:48:00Z",
        "2011-10-10T16:48:00.0004+02:00",
        "+002011-10-10T09:48-0500",
        "2011-10-10 14:48:00 UTC",
        "Mon, 10 Oct 2011 14:48:00 GMT",
        "Mon Oct 10 2011 16:48:00 GMT+0200 (a (nested) name)",
        "October 10, 2011 10:48 AM EDT",
        "10/10/11 2:48 pm Z",
        "10-Oct-2011 15:48 +1",
    ] {
        assert_eq!(parse(text.as_bytes(), |local| local), 1_318_258_080_000.0, "{text}");
    }
    for text in [
        "",
        "hello",
        "2011-13-01",
        "2011-10-10T25:00Z",
        "2011-10-10T10:00+00:60",
        "-000000-01-01T00:00Z",
        "10/10/2011 nonsense",
        "1 2 3 4",
    ] {
        assert!(parse(text.as_bytes(), |local| local).is_nan(), "{text}");
    }
}

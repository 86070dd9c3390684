//! The local time zone, which is read from the system when first needed.

use std::sync::LazyLock;

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::calendar::{DAYS_PER_ERA, MAX_TIME, MS_PER_DAY};

static LOCAL: LazyLock<TimeZone> = LazyLock::new(TimeZone::system);

/// The zone library stops at the year 9999. Beyond that, the calendar and every rule repeat each 400 years.
fn timestamp(time: i64) -> Timestamp {
    const ERA: i64 = DAYS_PER_ERA * MS_PER_DAY;
    let folded = if time.abs() > 15 * ERA { time % ERA + time.signum() * 14 * ERA } else { time };
    Timestamp::from_second(folded.div_euclid(1000)).unwrap_or_default()
}

/// How many milliseconds local time is ahead of UTC at a moment.
pub fn offset_at(time: i64) -> i64 {
    i64::from(LOCAL.to_offset(timestamp(time)).seconds()) * 1000
}

/// The name that `toString` puts in parentheses.
pub fn name_at(time: i64) -> String {
    match LOCAL.to_offset_info(timestamp(time)).abbreviation() {
        "UTC" => "Coordinated Universal Time".to_owned(),
        name => name.to_owned(),
    }
}

/// <https://tc39.es/ecma262/#sec-utc-t>. A local time that is skipped or repeated takes the offset from before the change.
pub fn to_utc(local: f64) -> f64 {
    if local.is_nan() || local.abs() > MAX_TIME + MS_PER_DAY as f64 {
        return f64::NAN;
    }
    let local = local as i64;
    let (before, after) = (offset_at(local - MS_PER_DAY), offset_at(local + MS_PER_DAY));
    let fits = |offset| offset_at(local - offset) == offset;
    (local - if before == after || fits(before) || !fits(after) { before } else { after }) as f64
}

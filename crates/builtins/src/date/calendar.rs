//! Time values and the fields of the proleptic Gregorian calendar.

pub const MS_PER_MINUTE: i64 = 60_000;
pub const MS_PER_DAY: i64 = 86_400_000;
pub const MAX_TIME: f64 = 8.64e15;

pub const DAYS_PER_ERA: i64 = 146_097;
/// From 1 March of year 0, where the arithmetic below starts its years, to the epoch.
const DAYS_TO_EPOCH: i64 = 719_468;

pub const WEEKDAYS: [&str; 7] = ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"];
pub const MONTHS: [&str; 12] = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

/// Positions in [`Fields`]. The first seven are in the order of the arguments of `Date`.
pub const YEAR: usize = 0;
pub const MONTH: usize = 1;
pub const DAY: usize = 2;
pub const HOUR: usize = 3;
pub const MINUTE: usize = 4;
pub const SECOND: usize = 5;
pub const MILLISECOND: usize = 6;
pub const WEEKDAY: usize = 7;

/// The month counts from 0, and the day from 1.
pub type Fields = [i32; 8];

pub fn split(time: i64) -> Fields {
    let (days, ms) = (time.div_euclid(MS_PER_DAY), time.rem_euclid(MS_PER_DAY));
    let (era, day_of_era) =
        ((days + DAYS_TO_EPOCH).div_euclid(DAYS_PER_ERA), (days + DAYS_TO_EPOCH).rem_euclid(DAYS_PER_ERA));
    let year_of_era = (day_of_era - day_of_era / 1460 + day_of_era / 36_524 - day_of_era / 146_096) / 365;
    let day_of_year = day_of_era - (365 * year_of_era + year_of_era / 4 - year_of_era / 100);
    let months_from_march = (5 * day_of_year + 2) / 153;
    let day = day_of_year - (153 * months_from_march + 2) / 5 + 1;
    let year = era * 400 + year_of_era + i64::from(months_from_march >= 10);
    let weekday = (days + 4).rem_euclid(7);
    [
        year,
        (months_from_march + 2) % 12,
        day,
        ms / 3_600_000,
        ms / MS_PER_MINUTE % 60,
        ms / 1000 % 60,
        ms % 1000,
        weekday,
    ]
    .map(|field| field as i32)
}

/// The days from the epoch to the first of a month, which may be outside 0 to 11.
fn days_to_month(year: i64, month: i64) -> i64 {
    let months = year * 12 + month - 2;
    let (year, months_from_march) = (months.div_euclid(12), months.rem_euclid(12));
    let (era, year_of_era) = (year.div_euclid(400), year.rem_euclid(400));
    let day_of_era = year_of_era * 365 + year_of_era / 4 - year_of_era / 100 + (153 * months_from_march + 2) / 5;
    era * DAYS_PER_ERA + day_of_era - DAYS_TO_EPOCH
}

/// <https://tc39.es/ecma262/#sec-makedate>, of `MakeDay` and `MakeTime`. The standard fixes the order of rounding.
pub fn join(fields: [f64; 7]) -> f64 {
    let [year, month, day, hour, minute, second, millisecond] = fields.map(f64::trunc);
    if !fields.iter().all(|field| field.is_finite()) || year.abs() > 1e12 || month.abs() > 1e13 {
        return f64::NAN;
    }
    let days = days_to_month(year as i64, month as i64) as f64 + day - 1.0;
    days * MS_PER_DAY as f64 + (hour * 3_600_000.0 + minute * 60_000.0 + second * 1000.0 + millisecond)
}

/// <https://tc39.es/ecma262/#sec-timeclip>
pub fn clip(time: f64) -> f64 {
    if time.abs() <= MAX_TIME { time as i64 as f64 } else { f64::NAN }
}

/// <https://tc39.es/ecma262/#sec-makefullyear>
pub fn full_year(year: f64) -> f64 {
    if (0.0..=99.0).contains(&year.trunc()) { 1900.0 + year.trunc() } else { year }
}

#[test]
fn split_and_join_are_inverse() {
    assert_eq!(split(951_827_696_789), [2000, 1, 29, 12, 34, 56, 789, 2]);
    for time in (-8_640_000_000_000_000..8_640_000_000_000_000).step_by(987_654_321_987) {
        let fields = split(time);
        assert_eq!(join(std::array::from_fn(|index| fields[index].into())), time as f64);
    }
}

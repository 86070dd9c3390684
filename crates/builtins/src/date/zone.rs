//! A runtime's local time zone, which is read from the system when first needed.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use tierce_vm::{Vm, trace_fields};

use super::calendar::{self, DAYS_PER_ERA, Fields, MAX_TIME, MS_PER_DAY};

#[derive(Clone)]
pub struct Zone(TimeZone);

#[derive(Default)]
struct Loaded(Option<Zone>);
trace_fields!(Loaded);

fn named(name: &str) -> Option<TimeZone> {
    if name == "UTC" { Some(TimeZone::UTC) } else { TimeZone::get(name).ok() }
}

/// Whether a runtime can be given the time zone of this name.
pub fn is_time_zone(name: &str) -> bool {
    named(name).is_some()
}

/// The zone library stops at the year 9999. Beyond that, the calendar and every rule repeat each 400 years.
fn timestamp(time: i64) -> Timestamp {
    const ERA: i64 = DAYS_PER_ERA * MS_PER_DAY;
    let folded = if time.abs() > 15 * ERA { time % ERA + time.signum() * 14 * ERA } else { time };
    Timestamp::from_second(folded.div_euclid(1000)).unwrap_or_default()
}

impl Zone {
    pub fn local(vm: &mut Vm) -> Zone {
        vm.extension::<Loaded>().0.clone().unwrap_or_else(|| {
            let zone = Zone(vm.options.time_zone.as_deref().and_then(named).unwrap_or_else(TimeZone::system));
            vm.extension::<Loaded>().0.insert(zone).clone()
        })
    }

    pub fn fields_at(&self, time: i64) -> Fields {
        calendar::split(time + self.offset_at(time))
    }

    /// How many milliseconds local time is ahead of UTC at a moment.
    pub fn offset_at(&self, time: i64) -> i64 {
        i64::from(self.0.to_offset(timestamp(time)).seconds()) * 1000
    }

    /// The name that `toString` puts in parentheses.
    pub fn name_at(&self, time: i64) -> String {
        match self.0.to_offset_info(timestamp(time)).abbreviation() {
            "UTC" => "Coordinated Universal Time".to_owned(),
            name => name.to_owned(),
        }
    }

    /// <https://tc39.es/ecma262/#sec-utc-t>. A local time that is skipped or repeated takes the offset from before the change.
    pub fn to_utc(&self, local: f64) -> f64 {
        if local.is_nan() || local.abs() > MAX_TIME + MS_PER_DAY as f64 {
            return f64::NAN;
        }
        let local = local as i64;
        let (before, after) = (self.offset_at(local - MS_PER_DAY), self.offset_at(local + MS_PER_DAY));
        let fits = |offset| self.offset_at(local - offset) == offset;
        (local - if before == after || fits(before) || !fits(after) { before } else { after }) as f64
    }
}

//! Dates and times, which are ISO 8601 text. Nothing here reads the clock or the machine's time zones.

use super::builtin::{Builtin, Call, Outcome};
use crate::value::Value;
use jiff::civil::{Date, DateTime};
use jiff::fmt::strtime::BrokenDownTime;
use jiff::fmt::temporal::{Pieces, PiecesOffset};
use jiff::{SignedDuration, Span, Timestamp, Unit, tz::Offset};

const EPOCH: DateTime = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);

pub(super) static FUNCTIONS: &[Builtin] = &[
    Builtin::new("parse_date", 2..=2, |call| written(call, Moment::parse_as(call.text(0)?, call.text(1)?))),
    Builtin::new("format_date", 2..=2, format_date),
    Builtin::new("make_date", 3..=3, make_date),
    Builtin::seeing_null("is_date", 1..=2, is_date),
    Builtin::new("date", 1..=1, |call| written(call, Ok(moment(call, 0)?.local.date().into()))),
    Builtin::new("year", 1..=1, |call| part(call, DateTime::year)),
    Builtin::new("quarter", 1..=1, |call| part(call, |local| (local.month() + 2) / 3)),
    Builtin::new("month", 1..=1, |call| part(call, DateTime::month)),
    Builtin::new("week", 1..=1, |call| part(call, |local| local.iso_week_date().week())),
    Builtin::new("day", 1..=1, |call| part(call, DateTime::day)),
    Builtin::new("day_of_year", 1..=1, |call| part(call, DateTime::day_of_year)),
    Builtin::new("weekday", 1..=1, |call| part(call, |local| local.weekday().to_monday_one_offset())),
    Builtin::new("hour", 1..=1, |call| part(call, DateTime::hour)),
    Builtin::new("minute", 1..=1, |call| part(call, DateTime::minute)),
    Builtin::new("second", 1..=1, |call| part(call, DateTime::second)),
    Builtin::new("add_years", 2..=2, |call| add(call, Span::try_years)),
    Builtin::new("add_months", 2..=2, |call| add(call, Span::try_months)),
    Builtin::new("add_days", 2..=2, |call| add(call, Span::try_days)),
    Builtin::new("add_seconds", 2..=2, |call| written(call, moment(call, 0)?.after(duration(call, 1)?))),
    Builtin::new("years_between", 2..=2, |call| Ok(i64::from(between(call, Unit::Year)?.get_years()).into())),
    Builtin::new("months_between", 2..=2, |call| {
        Ok(i64::from(between(call, Unit::Month)?.get_months()).into())
    }),
    Builtin::new("days_between", 2..=2, |call| Ok(i64::from(between(call, Unit::Day)?.get_days()).into())),
    Builtin::new("seconds_between", 2..=2, |call| {
        seconds(call, moment(call, 1)?.since_epoch() - moment(call, 0)?.since_epoch())
    }),
    Builtin::new("to_epoch", 1..=1, |call| seconds(call, moment(call, 0)?.since_epoch())),
    Builtin::new("from_epoch", 1..=1, |call| written(call, Moment::in_utc(duration(call, 0)?))),
    Builtin::new("to_utc", 1..=1, |call| written(call, Moment::in_utc(moment(call, 0)?.since_epoch()))),
];

/// A date, with as much of a time and an offset as was written.
#[derive(Clone, Copy)]
struct Moment {
    local: DateTime,
    has_time: bool,
    offset: Option<Offset>,
}

type Made = Result<Moment, jiff::Error>;

impl From<Date> for Moment {
    fn from(date: Date) -> Moment {
        Moment { local: date.into(), has_time: false, offset: None }
    }
}

impl Moment {
    fn parse(text: &str) -> Made {
        let pieces = Pieces::parse(text)?;
        let local = pieces.date().to_datetime(pieces.time().unwrap_or_default());
        Ok(Moment { local, has_time: pieces.time().is_some(), offset: pieces.to_numeric_offset() })
    }

    fn parse_as(text: &str, format: &str) -> Made {
        let parts = BrokenDownTime::parse(format, text)?;
        if let Some(timestamp) = parts.timestamp() {
            return Moment::in_utc(timestamp.as_duration());
        }
        Ok(Moment { local: parts.to_datetime()?, has_time: parts.hour().is_some(), offset: parts.offset() })
    }

    fn in_utc(since_epoch: SignedDuration) -> Made {
        Moment { local: EPOCH, has_time: true, offset: Some(Offset::UTC) }.after(since_epoch)
    }

    fn after(self, duration: SignedDuration) -> Made {
        Ok(Moment { local: self.local.checked_add(duration)?, has_time: true, ..self })
    }

    /// Without an offset, it is taken to be in UTC.
    fn since_epoch(self) -> SignedDuration {
        self.local.duration_since(EPOCH) - self.offset.unwrap_or(Offset::UTC).duration_since(Offset::UTC)
    }

    fn iso(self) -> String {
        let date = Pieces::from(self.local.date());
        match self.offset {
            _ if !self.has_time => date,
            None => date.with_time(self.local.time()),
            Some(Offset::UTC) => date.with_time(self.local.time()).with_offset(PiecesOffset::Zulu),
            Some(offset) => date.with_time(self.local.time()).with_offset(offset),
        }
        .to_string()
    }
}

fn moment(call: &Call, at: usize) -> Outcome<Moment> {
    let moment = call.text(at).ok().and_then(|text| Moment::parse(text).ok());
    moment.ok_or_else(|| call.needs(at, r#"a real date written like "2026-03-01" or "2026-03-01T14:30:00""#))
}

fn duration(call: &Call, at: usize) -> Outcome<SignedDuration> {
    // A float holds a present-day timestamp to about a microsecond, and further digits are noise.
    let seconds = call.number(at)?.to_f64();
    let micros = SignedDuration::from_micros(libm::round(seconds.fract() * 1e6) as i64);
    Ok(explained(call, SignedDuration::try_from_secs_f64(seconds.trunc()))?.saturating_add(micros))
}

fn explained<T>(call: &Call, result: Result<T, jiff::Error>) -> Outcome<T> {
    result.map_err(|error| {
        // The message may quote the input.
        let cause: String = error.to_string().chars().filter(|c| !c.is_control()).take(200).collect();
        call.fault(format_args!("fails: {cause}"))
    })
}

fn written(call: &Call, moment: Made) -> Outcome {
    Ok(explained(call, moment)?.iso().as_str().into())
}

fn seconds(call: &Call, duration: SignedDuration) -> Outcome {
    call.float_of(duration.as_secs_f64())
}

fn part<T: Into<i64>>(call: &Call, pick: fn(DateTime) -> T) -> Outcome {
    Ok(pick(moment(call, 0)?.local).into().into())
}

fn add(call: &Call, span_of: fn(Span, i64) -> Result<Span, jiff::Error>) -> Outcome {
    let moment = moment(call, 0)?;
    let local = span_of(Span::new(), call.int(1)?).and_then(|span| moment.local.checked_add(span));
    written(call, local.map(|local| Moment { local, ..moment }))
}

fn between(call: &Call, unit: Unit) -> Outcome<Span> {
    explained(call, moment(call, 0)?.local.date().until((unit, moment(call, 1)?.local.date())))
}

fn make_date(call: &Call) -> Outcome {
    let date = match (call.int(0)?.try_into(), call.int(1)?.try_into(), call.int(2)?.try_into()) {
        (Ok(year), Ok(month), Ok(day)) => Date::new(year, month, day).ok(),
        _ => None,
    };
    written(call, Ok(date.ok_or_else(|| call.fault("is no date"))?.into()))
}

fn is_date(call: &Call) -> Outcome {
    let format = call.optional(1, Call::text)?;
    let Value::Text(text) = &call.arguments[0] else { return Ok(false.into()) };
    Ok(format.map_or_else(|| Moment::parse(text), |format| Moment::parse_as(text, format)).is_ok().into())
}

fn format_date(call: &Call) -> Outcome {
    const MAX_FORMAT: usize = 10_000;
    let (moment, format) = (moment(call, 0)?, call.text(1)?);
    if format.len() > MAX_FORMAT {
        return Err(call.needs(1, &format!("a format of at most {MAX_FORMAT} bytes")));
    }
    let mut parts = BrokenDownTime::from(moment.local);
    parts.set_offset(Some(moment.offset.unwrap_or(Offset::UTC)));
    parts.set_timestamp(Timestamp::from_duration(moment.since_epoch()).ok());
    call.text_of(&explained(call, parts.to_string(format))?)
}

//! The templates, and the filters and functions that they share.

use jiff::civil::Date;
use minijinja::value::Kwargs;
use minijinja::{Environment, Error, HtmlEscape, State, Value, context};

use super::params::{Params, segment};
use super::{Options, links, snippet};
use crate::formats::{local_time, shell_word};
use crate::render;
use crate::render::conversation;
use crate::search::period::{today, week};
use crate::service::Service;

/// The name and the text of each of some files in a folder.
macro_rules! files {
    ($folder:literal: $($name:literal),+ $(,)?) => { [$(($name, include_str!(concat!($folder, "/", $name)))),+] };
}

/// The modules of the page's script, which starts in `app.js`.
pub const SCRIPTS: [(&str, &str); 8] =
    files!("assets": "app.js", "dom.js", "drafts.js", "filters.js", "keys.js", "marks.js", "place.js", "reader.js");

/// The style sheets of reports and conversations, and then the page's own.
pub fn style(environment: &Environment<'_>) -> Result<String, Error> {
    let shared = ["theme.css", "sections.css"].map(|name| environment.get_template(name)?.render(()));
    let own = [
        conversation::html::STYLESHEET,
        include_str!("assets/reader.css"),
        include_str!("assets/frame.css"),
        include_str!("assets/controls.css"),
        include_str!("assets/review.css"),
        include_str!("assets/views.css"),
    ];
    Ok(shared.into_iter().collect::<Result<String, _>>()? + &own.concat())
}

pub fn environment(service: &Service, options: &Options) -> Result<Environment<'static>, Error> {
    let mut environment = render::html::environment()?;
    let templates = files!["templates":
        "base.html",
        "columns.html",
        "controls.html",
        "error.html",
        "filters.html",
        "forms.html",
        "home.html",
        "icons.html",
        "new_observation.html",
        "observations.html",
        "record.html",
        "records.html",
        "report.html",
        "reports.html",
        "results.html",
        "review.html",
        "rules.html",
        "search.html",
        "session.html",
        "sessions.html",
        "sql.html",
    ];
    for (name, source) in templates {
        environment.add_template(name, source)?;
    }
    let folder = service.root().map(|root| root.file_name().unwrap_or(root.as_os_str()).to_string_lossy().into_owned());
    environment.add_global(
        "site",
        context! {
            name => folder.unwrap_or_else(|| "All projects".into()),
            is_global => service.is_global(),
            can_write => options.allow_write,
            can_log => options.can_log(service),
            offers_logging => options.offers_logging(service),
            masks_secrets => service.masks_secrets(),
            timeout => options.timeout.as_secs(),
            scripts => SCRIPTS.map(|(name, _)| name).to_vec(),
            problems_sql => links::PROBLEMS,
        },
    );
    environment.add_function("url", |path: &str, values: Kwargs| Ok(changed(Params::default(), &values)?.url(path)));
    environment.add_function("here", here);
    environment.add_function("scoped", scoped);
    environment.add_test("yes_or_no", render::is_yes_or_no);
    environment.add_filter("outside_url", links::outside);
    environment.add_filter("heading", render::heading);
    environment.add_filter("title_text", |text: &str| snippet::without_markup(&render::plain(text)));
    environment.add_filter("week", |day: &str| day.parse().ok().and_then(week));
    environment.add_filter("weekday", |day: &str| Some(day.parse::<Date>().ok()?.weekday().to_monday_zero_offset()));
    environment.add_filter("runs", runs);
    environment.add_filter("segment", segment);
    environment.add_filter("session_url", links::session);
    environment.add_filter("record_url", links::record);
    environment.add_filter("skill_url", links::skill);
    environment.add_filter("shell_word", shell_word);
    environment.add_filter("plain", |text: &str| render::plain(text).into_owned());
    environment.add_filter("sentence", sentence);
    environment.add_filter("when", when);
    environment.add_filter("duration", duration);
    environment.add_filter("thousands", |number: Value| render::with_separators(&number.to_string()));
    environment.add_filter("money", |dollars: f64, missing: Value| {
        render::with_separators(&render::money(dollars, missing.is_true()))
    });
    Ok(environment)
}

/// The page's own URL with some values changed, or that of another route with the same values. What it says of a
/// write that just happened is not carried on.
fn here(state: &State, route: Option<&str>, values: Kwargs) -> Result<String, Error> {
    let route = route.map_or_else(|| state.lookup("path").unwrap_or_default().to_string(), String::from);
    Ok(changed(params_in(state, "params")?.without(&["done", "about"]), &values)?.url(&route))
}

/// The URL of a route with the page's filters, and with some values changed. A page whose period is not all in its
/// address has it as `scope`.
fn scoped(state: &State, route: &str, values: Kwargs) -> Result<String, Error> {
    let name = if state.lookup("scope").is_some_and(|scope| !scope.is_undefined()) { "scope" } else { "params" };
    Ok(changed(params_in(state, name)?.scope(), &values)?.url(route))
}

fn params_in(state: &State, variable: &str) -> Result<Params, Error> {
    let given = state.lookup(variable).unwrap_or_default();
    given.try_iter()?.try_fold(Params::default(), |params, name| {
        Ok(params.and(&name.to_string(), given.get_item(&name)?.to_string()))
    })
}

/// Rows in runs that agree in a column. Unlike `groupby`, it keeps their order.
fn runs(rows: Vec<Value>, column: &str) -> Vec<Value> {
    let runs = rows.chunk_by(|one, next| one.get_attr(column).ok() == next.get_attr(column).ok());
    runs.map(|run| Value::from(run.to_vec())).collect()
}

fn changed(params: Params, values: &Kwargs) -> Result<Params, Error> {
    values.args().try_fold(params, |params, name| {
        Ok(params.with(name, values.get::<Option<Value>>(name)?.map(|value| value.to_string())))
    })
}

/// A message of the service as a sentence, with what it has in backticks as code.
fn sentence(message: &str) -> Value {
    let mut sentence = message.to_owned();
    // A path or an id has to keep its case.
    let starts_with_word = message.split(' ').next().is_some_and(|word| word.bytes().all(|it| it.is_ascii_lowercase()));
    if let Some(initial) = sentence.get_mut(..1).filter(|_| starts_with_word) {
        initial.make_ascii_uppercase();
    }
    let piece = |(index, text): (usize, &str)| match index % 2 {
        0 => HtmlEscape(text).to_string(),
        _ => format!("<code>{}</code>", HtmlEscape(text)),
    };
    Value::from_safe_string(render::plain(&sentence).split('`').enumerate().map(piece).collect())
}

/// A date, or a UTC time in the user's zone, as `Mar 2, 14:05`. Only other years than this one are named.
fn when(stored: Option<&str>) -> String {
    let stored = stored.unwrap_or_default();
    let local = local_time::to_the_minute(stored).unwrap_or_else(|| stored.to_owned());
    let (day, time) = local.split_once(' ').unwrap_or((&local, ""));
    let Ok(day) = day.parse::<Date>() else { return local };
    let day = day.strftime(if day.year() == today().year() { "%b %-d" } else { "%b %-d, %Y" });
    if time.is_empty() { day.to_string() } else { format!("{day}, {time}") }
}

fn duration(minutes: f64) -> String {
    match minutes.round() as u64 {
        0 => "<1m".into(),
        minutes @ ..60 => format!("{minutes}m"),
        minutes => format!("{}h {:02}m", minutes / 60, minutes % 60),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_is_a_sentence_whose_paths_and_markup_stay_as_they_are() {
        let sentences = ["try `<b>`", "logs: unread", ""].map(|message| sentence(message).to_string());
        assert_eq!(sentences, ["Try <code>&lt;b&gt;</code>", "logs: unread", ""]);
    }

    #[test]
    fn figures_read_well() {
        assert_eq!([0.2, 59.4, 59.6, 605.0].map(duration), ["<1m", "59m", "1h 00m", "10h 05m"]);
        assert_eq!([Some("1999-03-02"), Some("soon"), None].map(when), ["Mar 2, 1999", "soon", ""]);
    }
}

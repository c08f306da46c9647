//! Stores a project's own prices and the imported ones, and prices the stored responses with them.
//!
//! Cost is worked out when it is read, so a new price needs no change to any response.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::Offset;
use rusqlite::{Row, named_params};

use super::bundles::{Bundle, DAY_MILLISECONDS, Selection, Tasks, time_of_day};
use super::error::DbResult;
use super::rows::{self, Json};
use super::transaction::Transaction;
use crate::agent::activity::Terms;
use crate::base::config::prices::PriceTable;
use crate::board::limits;
use crate::board::model::{ModelPrice, PriceList, Quotes};
use crate::board::money::Money;
use crate::board::prices::{self, Imported, Rates, Tariff};

/// The project under which prices are stored that hold for all.
const ALL_PROJECTS: &str = "";

impl Transaction<'_> {
    pub fn has_own_prices(&self, table: &PriceTable) -> DbResult<bool> {
        let sql =
            "SELECT count(*) FROM project_prices WHERE project = :project AND prices = :prices";
        let params = named_params! { ":project": self.project, ":prices": rows::json(table) };
        Ok(self.query_number(sql, params)? > 0)
    }

    pub fn set_own_prices(&self, table: &PriceTable) -> DbResult<()> {
        limits::check_price_table(table)?;
        let sql = "REPLACE INTO project_prices (project, prices) VALUES (:project, :prices)";
        let params = named_params! { ":project": self.project, ":prices": rows::json(table) };
        self.execute(sql, params)
    }

    /// Stores the prices from today on, for all projects. Returns how many entries were news.
    pub fn import_prices(&self, list: &PriceList) -> DbResult<usize> {
        limits::check_price_list(list)?;

        // A project's own row comes from an export, and may be later than the last list for all.
        let sql = "
            SELECT since, project = :project AND rates = :rates
            FROM imported_prices
            WHERE project IN (SELECT :project UNION SELECT name FROM projects) AND model = :model
            ORDER BY since DESC, project
            LIMIT 1";
        let today = day_of(self.now.as_millisecond());
        let mut news = Vec::new();
        for (model, rates) in list {
            let params = named_params! { ":project": ALL_PROJECTS, ":model": model, ":rates": rows::json(rates) };
            let read = |row: &Row| Ok((day_of(row.get(0)?), row.get(1)?));
            match rows::query_first(self.connection, sql, params, read)? {
                Some((since, true)) if !prices::built_in_has_changed(model, since, today) => {}
                _ => news.push(model),
            }
        }

        // The latest entry wins among those for one model, such as `x` and `azure/x`. So all of them
        // are stored anew if one has changed.
        let changed: BTreeSet<String> = news.iter().map(|model| prices::base_name(model)).collect();
        let midnight = self.now.as_millisecond() / DAY_MILLISECONDS * DAY_MILLISECONDS;
        let sql = "
            REPLACE INTO imported_prices (project, model, since, rates)
            VALUES (:project, :model, :since, :rates)";
        for (model, rates) in list {
            if changed.contains(&prices::base_name(model)) {
                let params = named_params! {
                    ":project": ALL_PROJECTS,
                    ":model": model,
                    ":since": midnight,
                    ":rates": rows::json(rates),
                };
                self.execute(sql, params)?;
            }
        }
        Ok(news.len())
    }

    /// Today's price of one model, or of all that have one.
    pub fn quotes(&self, model: Option<&str>, pricer: &Pricer) -> DbResult<Quotes> {
        let models = match model {
            Some(model) => BTreeSet::from([model.to_owned()]),
            None => self.priced_models(&pricer.own)?,
        };

        let today = day_of(self.now.as_millisecond());
        let mut items = Vec::new();
        for model in models {
            if let Some(quote) = pricer.tariff_of(&model)?.quote(today) {
                items.push(ModelPrice { model, quote });
            }
        }
        Ok(Quotes {
            prices_date: prices::built_in_date().to_owned(),
            items,
        })
    }

    fn priced_models(&self, own: &PriceTable) -> DbResult<BTreeSet<String>> {
        let sql = "SELECT model FROM imported_prices WHERE project IN (:project, :all)";
        let params = named_params! { ":project": self.project, ":all": ALL_PROJECTS };
        let imported: Vec<String> =
            rows::query_all(self.connection, sql, params, |row| row.get(0))?;

        // A list has each model under the names of many resellers too.
        let mut models: BTreeSet<String> =
            imported.iter().map(|it| prices::base_name(it)).collect();
        models.extend(prices::built_in_models());
        models.extend(own.keys().cloned());
        Ok(models)
    }
}

/// Looks each model's prices up once.
pub struct Pricer<'a> {
    transaction: Transaction<'a>,
    own: PriceTable,
    tariffs: HashMap<String, Tariff>,
}

impl<'a> Pricer<'a> {
    pub fn new(transaction: Transaction<'a>) -> DbResult<Self> {
        let sql = "SELECT prices FROM project_prices WHERE project = :project";
        let params = named_params! { ":project": transaction.project };
        let own = rows::query_first(transaction.connection, sql, params, |row| row.get(0))?;
        Ok(Self::with_own(
            transaction,
            own.map(|Json(table)| table).unwrap_or_default(),
        ))
    }

    pub fn with_own(transaction: Transaction<'a>, own: PriceTable) -> Self {
        Self {
            transaction,
            own,
            tariffs: HashMap::new(),
        }
    }

    /// Returns `None` if neither a list nor the client has a price.
    ///
    /// `time` is the span from which the bundle's responses were taken.
    pub fn cost(&mut self, bundle: &Bundle, time: &Range<i64>) -> DbResult<Option<Money>> {
        let Bundle { likeness, counts } = bundle;
        if !self.tariffs.contains_key(&likeness.model) {
            let tariff = self.tariff_of(&likeness.model)?;
            self.tariffs.insert(likeness.model.clone(), tariff);
        }
        let tariff = &self.tariffs[&likeness.model];

        let whole_day = time_of_day(likeness.day);
        let at = rows::timestamp(whole_day.start);
        if !tariff.has_threshold_between(at, counts.shortest_prompt, counts.longest_prompt) {
            return Ok(listed_cost(tariff, at, bundle).or(counts.clients_cost));
        }

        // The responses have different prices after all, so each is priced by itself.
        let selection = Selection {
            session: Some(&likeness.session),
            tasks: Tasks::All,
            time: whole_day.start.max(time.start)..whole_day.end.min(time.end),
        };
        let mut cost = Money::default();
        self.transaction.for_each_response(&selection, |response| {
            if bundle.holds(&response) {
                cost = cost + listed_cost(tariff, at, &response).unwrap_or_default();
            }
        })?;
        Ok(Some(cost))
    }

    fn tariff_of(&self, model: &str) -> DbResult<Tariff> {
        // On the same day, a price for all projects comes last and so wins.
        let sql = "
            SELECT since, rates
            FROM imported_prices
            WHERE project IN (:project, :all) AND model = :model
            ORDER BY since, project DESC";
        let read = |row: &Row| {
            let Json::<Rates>(rates) = row.get(1)?;
            let since = day_of(row.get(0)?);
            Ok(Imported { since, rates })
        };

        let Transaction {
            connection,
            project,
            ..
        } = self.transaction;
        let mut imported = BTreeMap::new();
        for key in prices::keys_of(model) {
            let params = named_params! { ":project": project, ":all": ALL_PROJECTS, ":model": key };
            let history = rows::query_all(connection, sql, params, read)?;
            imported.insert(key, with_announced(history));
        }
        Ok(Tariff::of(model, &self.own, &imported))
    }
}

/// Adds the announced prices of each import, as far as they begin before the next one.
fn with_announced(history: Vec<Imported>) -> Vec<Imported> {
    let mut all: Vec<Imported> = Vec::new();
    for mut import in history {
        all.retain(|earlier| earlier.since <= import.since);
        let announced = std::mem::take(&mut import.rates.announced);
        all.push(import);
        all.extend(
            announced
                .into_iter()
                .map(|(since, rates)| Imported { since, rates }),
        );
    }
    all
}

fn listed_cost(
    tariff: &Tariff,
    at: Timestamp,
    Bundle { likeness, counts }: &Bundle,
) -> Option<Money> {
    let terms = Terms {
        cache_write_1h: counts.cache_write_1h,
        service_tier: likeness.service_tier.clone(),
        region: likeness.region.clone(),
        web_searches: counts.web_searches,
        ..Terms::default()
    };
    let dollars = tariff.cost(at, counts.longest_prompt, &counts.tokens, &terms);
    dollars.map(Money::from)
}

pub fn day_of(milliseconds: i64) -> Date {
    Offset::UTC
        .to_datetime(rows::timestamp(milliseconds))
        .date()
}

//! The words that people put in a sheet of stops.

/// Best first.
pub const NAMES: &[&str] = &[
    "name",
    "stop name",
    "customer name",
    "stop",
    "customer",
    "client",
    "location",
    "site",
    "place",
    "city",
    "town",
    "store",
    "shop",
    "label",
    "nom",
    "nombre",
    "kunde",
    "id",
    "stop id",
    "customer id",
    "node",
    "no",
    "number",
    "address",
];
pub const LATITUDES: &[&str] = &["lat", "latitude", "latitud", "breitengrad"];
pub const LONGITUDES: &[&str] = &["lon", "lng", "long", "longitude", "longitud", "längengrad"];
pub const XS: &[&str] = &["x", "xcoord", "coordx", "easting"];
pub const YS: &[&str] = &["y", "ycoord", "coordy", "northing"];
const DEMANDS: &[&str] = &[
    "demand",
    "demands",
    "load",
    "quantity",
    "qty",
    "weight",
    "volume",
    "kg",
    "kgs",
    "kilos",
    "lb",
    "lbs",
    "tons",
    "tonnes",
    "litres",
    "liters",
    "gallons",
    "m 3",
    "m ³",
    "cbm",
    "pallets",
    "parcels",
    "packages",
    "boxes",
    "crates",
    "cases",
    "cartons",
    "bags",
    "pieces",
    "pcs",
    "units",
    "demande",
    "quantité",
    "poids",
    "colis",
    "palettes",
    "demanda",
    "cantidad",
    "peso",
    "menge",
    "bedarf",
    "gewicht",
    "anzahl",
    "paletten",
    "pakete",
];
/// Last words that make "Load ID" or "Weight unit" something other than a demand.
const NOT_QUANTITIES: &[&str] =
    &["id", "no", "number", "ref", "code", "type", "unit", "price", "limit", "notes"];
/// These mean a demand only as the whole header, and only if nothing else does.
pub const VAGUE_DEMANDS: &[&str] =
    &["amount", "size", "order size", "items", "orders", "delivery", "deliveries", "count", "pallet"];
pub const DEPOT_MARKS: &[&str] = &["depot", "dépôt", "is depot", "warehouse", "is warehouse"];
pub const KINDS: &[&str] = &["type", "kind", "role", "stop type", "node type"];
pub const CAPACITIES: &[&str] = &["capacity", "vehicle capacity"];
/// These five are for cells, not headers.
pub const YES: &[&str] =
    &["yes", "y", "true", "1", "1.0", "x", "✓", "✔", "depot", "ja", "oui", "si", "sí", "wahr", "vrai"];
pub const NO: &[&str] = &["", "no", "n", "false", "0", "0.0", "-", "nein", "non", "falsch", "faux"];
pub const DEPOT_KINDS: &[&str] = &["depot", "dépôt", "warehouse", "hub"];
pub const PICKUP_KINDS: &[&str] = &["pickup", "pick-up", "pick up", "collection"];
pub const TOTALS: &[&str] = &["total", "totals", "grand total", "sum", "summe", "gesamt"];
/// Words and phrases that mark a constraint, and its name.
#[rustfmt::skip]
const CONSTRAINTS: &[(&[&str], &str)] = &[
    (
        &[
            "service time", "stop time", "service", "duration", "dwell", "unloading", "minutes", "servicezeit",
            "dauer", "durée",
        ],
        "service times",
    ),
    (
        &[
            "window", "windows", "time window", "tw", "time", "times", "ready", "ready time", "due", "due date",
            "due time", "earliest", "latest", "deadline", "open", "opens", "opening", "close", "closes",
            "closing", "hours", "from", "until", "before", "after", "slot", "time slot", "appointment",
            "arrival", "eta", "start time", "end time", "deliver by", "delivery date", "delivery day",
            "zeitfenster", "lieferzeit", "uhrzeit", "öffnungszeiten", "horaire", "horaires", "créneau",
            "horario",
        ],
        "time windows",
    ),
    (&["pickups", "pick up", "collect", "collection", "backhaul", "returns", "abholung"], "pickups"),
    (
        &[
            "vehicle", "vehicles", "driver", "truck", "van", "skill", "skills", "capacity", "weight limit",
            "max weight", "max distance", "fahrzeug", "fahrer",
        ],
        "rules about vehicles",
    ),
    (&["priority", "precedence", "prize", "urgent", "priorität", "priorité"], "priorities"),
];
/// Everyday phrases that hold one of those words and constrain nothing.
#[rustfmt::skip]
const HARMLESS: &[&str] = &[
    "time zone", "order time", "amount due", "balance due", "payment due", "total due", "service address",
    "customer service", "driver note", "driver notes", "driver instructions", "notes for driver",
    "note to driver", "after hours phone",
];

/// In lower case, and split as in "StopName", "TWStart" and "Window1".
fn split_words(text: &str) -> String {
    let characters: Vec<_> = format!(" {text} ").chars().collect();
    let mut spaced = String::new();
    for &[previous, character, next] in characters.array_windows() {
        let opens_word = character.is_uppercase() && (previous.is_lowercase() || next.is_lowercase());
        if !character.is_alphanumeric() || opens_word || (previous.is_alphabetic() && character.is_numeric())
        {
            spaced.push(' ');
        }
        spaced.extend(character.to_lowercase().filter(|letter| letter.is_alphanumeric()));
    }
    spaced.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// A header's name, and the unit in brackets after it.
fn name_and_unit(header: &str) -> (&str, &str) {
    let header = header.trim_start_matches(['(', '[']);
    header.split_once(['(', '[']).unwrap_or((header, ""))
}

/// A header's words, without its unit.
pub fn words(header: &str) -> String {
    split_words(name_and_unit(header).0)
}

/// A phrase also counts when it is written as one word, as in "duedate".
pub fn mentions(words: &str, phrases: &[&str]) -> bool {
    let words: Vec<_> = words.split(' ').collect();
    let opens_at = |phrase: &str, at: usize| {
        words[at].bytes().eq(phrase.bytes().filter(|&byte| byte != b' '))
            || phrase.split(' ').zip(at..).all(|(word, at)| words.get(at) == Some(&word))
    };
    phrases.iter().any(|phrase| (0..words.len()).any(|at| opens_at(phrase, at)))
}

pub fn names_a_demand(words: &str) -> bool {
    mentions(words, DEMANDS) && !NOT_QUANTITIES.contains(&words.rsplit(' ').next().unwrap_or_default())
}

/// As in "Order (kg)".
pub fn has_unit_of_demand(header: &str) -> bool {
    names_a_demand(&split_words(name_and_unit(header).1))
}

/// The kind of constraint that a header's words suggest.
pub fn constraint_in(words: &str) -> Option<&'static str> {
    let rest =
        HARMLESS.iter().fold(format!(" {words} "), |rest, phrase| rest.replace(&format!(" {phrase} "), " "));
    CONSTRAINTS.iter().find(|(phrases, _)| mentions(&rest, phrases)).map(|&(_, name)| name)
}

pub fn is_one_of(cell: &str, words: &[&str]) -> bool {
    words.contains(&cell.to_lowercase().as_str())
}

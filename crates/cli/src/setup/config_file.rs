//! A config file, taken apart so that the page can put it together again with other shapes.

use anyhow::Result;
use serde_json::{Value, json};
use stillwatch::{Config, Point, Size};
use toml_edit::{DocumentMut, Item, RawString, Table, TableLike};

#[derive(Default)]
pub struct ConfigFile {
    pub config: Config,
    /// The file without its zones and lines.
    pub settings: String,
    /// Those, under `zone` and `line`.
    tables: Table,
}

impl ConfigFile {
    pub fn parse(text: &str) -> Result<Self> {
        let config = stillwatch_config_file::parse(text, None)?;
        config.validate()?;
        let mut document: DocumentMut = text.parse()?;
        let tables = ["zone", "line"].map(|noun| Some((noun, document.remove(noun)?)));
        let tables = tables.into_iter().flatten().collect();
        Ok(Self { config, settings: document.to_string(), tables })
    }

    /// Each shape's points in a picture of `size`, and its keys as they were written.
    pub fn shapes(&self, size: Size) -> Vec<Value> {
        let zones =
            self.config.zones.iter().map(|it| ("zone", &it.name, &it.polygon, it.frame_size));
        let lines =
            self.config.lines.iter().map(|it| ("line", &it.name, &it.points, it.frame_size));
        let describe =
            |(noun, name, points, drawn_on): (&str, &String, &Vec<Point>, Option<Size>)| {
                let item = self.tables.get(noun)?.get(name)?;
                let drawn_on = drawn_on.unwrap_or(size);
                let in_picture = |point: &Point| {
                    let x = point.x * size.width as f32 / drawn_on.width as f32;
                    [x, point.y * size.height as f32 / drawn_on.height as f32]
                };
                let table = item.as_table_like()?;
                let entries = table.iter().filter_map(|(key, value)| {
                    let mut entry = entry(table, key, value)?;
                    entry["value"] = self.config.get(&format!("{noun}.{name}.{key}")).ok()?.into();
                    Some((key.to_owned(), entry))
                });
                Some(json!({
                    "noun": noun,
                    "name": name,
                    "comment": comment(item.as_table().and_then(|table| table.decor().prefix())),
                    "points": Vec::from_iter(points.iter().map(in_picture)),
                    "entries": Value::Object(entries.collect()),
                }))
            };
        zones.chain(lines).filter_map(describe).collect()
    }
}

/// A key's value as text, with the comments above it and after it.
fn entry(table: &dyn TableLike, key: &str, value: &Item) -> Option<Value> {
    let value = value.as_value()?;
    Some(json!({
        "above": comment(table.key(key)?.leaf_decor().prefix()),
        "text": value.clone().decorated("", "").to_string(),
        "after": comment(value.decor().suffix()),
    }))
}

fn comment(text: Option<&RawString>) -> &str {
    text.and_then(RawString::as_str).unwrap_or_default().trim()
}

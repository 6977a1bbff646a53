//! What www/import/worker.js sees. Tables cross as their cells, row after row.

use std::io::{Cursor, Write};

use highwater_import::{Entry, File, Options, export, import};
use highwater_script::language::{self, Language};
use wasm_bindgen::prelude::*;
use zip::write::{SimpleFileOptions, ZipWriter};

#[wasm_bindgen(js_name = learnJapanese)]
pub fn learn_japanese(english: String, japanese: String) {
    language::load_catalogue([(english, japanese)]);
}

#[wasm_bindgen]
pub fn speak(language: &str) {
    Language::from_tag(language).unwrap_or_default().make_current();
}

#[wasm_bindgen]
#[derive(Default)]
pub struct Files(Vec<(String, Vec<u8>)>);

#[wasm_bindgen]
impl Files {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Files {
        Files::default()
    }

    pub fn add(&mut self, name: String, bytes: Vec<u8>) {
        self.0.push((name, bytes));
    }

    /// The script or nothing, then rows of file, line, verdict, subject, exception, message and fix.
    #[wasm_bindgen(js_name = toScript)]
    pub fn into_script(self, traffic: bool) -> Vec<String> {
        let files: Vec<_> = self.0.iter().map(|(name, bytes)| File { name, bytes }).collect();
        let imported = import(&files, Options { traffic });
        let mut cells = vec![imported.script.unwrap_or_default()];
        for Entry { at, verdict, subject, exception, message, fix } in imported.report {
            let (file, line) =
                at.map(|at| (at.file.to_string(), at.line.to_string())).unwrap_or_default();
            cells.extend([
                file,
                line,
                verdict.name().into(),
                subject,
                exception.unwrap_or_default(),
                message,
                fix,
            ]);
        }
        cells
    }

    #[wasm_bindgen(js_name = toZip)]
    pub fn into_zip(self) -> Result<Vec<u8>, JsError> {
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        for (name, bytes) in self.0 {
            zip.start_file(name, SimpleFileOptions::default())?;
            zip.write_all(&bytes)?;
        }
        Ok(zip.finish()?.into_inner())
    }
}

/// Rows of a file's name and text. Throws a refusal's text.
#[wasm_bindgen(js_name = exportScene)]
pub fn export_scene(script: &str) -> Result<Vec<String>, String> {
    Ok(export::export(script)?.into_iter().flat_map(|file| [file.name, file.text]).collect())
}

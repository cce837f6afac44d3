//! Persistent storage of the user's files and finished results in IndexedDB.
//!
//! Nothing displayed depends on it, so a full or denied database only affects the next visit.

use idb::{Database, DatabaseEvent, Factory, ObjectStoreParams, Query, TransactionMode};
use leptos::prelude::window;
use wasm_bindgen::JsValue;

/// Increment this when an object store is added or the format of its values changes.
const SCHEMA_VERSION: u32 = 1;

#[derive(Clone, Copy)]
pub enum ObjectStore {
    /// The original files and their import options, keyed by the dataset hash.
    Files,
    /// Results as JSON text, keyed by the build, the dataset and the study, or by a file's hash.
    Results,
}

impl ObjectStore {
    const ALL: [Self; 2] = [Self::Files, Self::Results];

    fn name(self) -> &'static str {
        match self {
            Self::Files => "files",
            Self::Results => "results",
        }
    }

    async fn begin_transaction(
        self,
        mode: TransactionMode,
    ) -> Option<(idb::Transaction, idb::ObjectStore)> {
        let transaction = open_database().await?.transaction(&[self.name()], mode).ok()?;
        let store = transaction.object_store(self.name()).ok()?;
        Some((transaction, store))
    }

    pub async fn get(self, key: &str) -> Option<JsValue> {
        let (_, store) = self.begin_transaction(TransactionMode::ReadOnly).await?;
        store.get(Query::Key(key.into())).ok()?.await.ok()?
    }

    pub async fn get_all(self) -> Option<Vec<JsValue>> {
        let (_, store) = self.begin_transaction(TransactionMode::ReadOnly).await?;
        store.get_all(None, None).ok()?.await.ok()
    }

    /// Stores `value` under `key`. Returns `None` if the transaction did not commit.
    pub async fn put(self, key: &str, value: &JsValue) -> Option<()> {
        let (transaction, store) = self.begin_transaction(TransactionMode::ReadWrite).await?;
        store.put(value, Some(&key.into())).ok()?;
        transaction.await.ok()?.is_committed().then_some(())
    }
}

/// Opens the database. Its name includes the URL path, so sites on one host do not share data.
async fn open_database() -> Option<Database> {
    let directory = window().location().pathname().ok()?;
    let name = format!("commlab {}", directory.trim_end_matches("index.html"));
    let mut request = Factory::new().ok()?.open(&name, Some(SCHEMA_VERSION)).ok()?;
    request.on_upgrade_needed(|event| {
        for object_store in ObjectStore::ALL {
            _ = event.database().and_then(|database| {
                database.create_object_store(object_store.name(), ObjectStoreParams::new())
            });
        }
    });
    request.await.ok()
}

/// Clears every object store. Returns `None` on failure.
pub async fn clear_database() -> Option<()> {
    for object_store in ObjectStore::ALL {
        let (transaction, store) =
            object_store.begin_transaction(TransactionMode::ReadWrite).await?;
        store.clear().ok()?;
        transaction.await.ok()?.is_committed().then_some(())?;
    }
    Some(())
}

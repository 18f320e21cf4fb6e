//! What was decoded lately, within a limit of memory.

use clru::{CLruCache, CLruCacheConfig, WeightScale};
use rustc_hash::FxBuildHasher;
use std::hash::Hash;
use std::num::NonZeroUsize;
use std::sync::{Mutex, MutexGuard, PoisonError};

type Entries<K, V> = CLruCache<K, (V, usize), FxBuildHasher, ByStatedBytes>;

pub struct Cache<K, V>(Mutex<Entries<K, V>>);

struct ByStatedBytes;

impl<K, V> WeightScale<K, (V, usize)> for ByStatedBytes {
    fn weight(&self, _: &K, &(_, bytes): &(V, usize)) -> usize {
        bytes + size_of::<(K, V)>()
    }
}

impl<K: Clone + Eq + Hash, V: Clone> Cache<K, V> {
    pub fn new(bytes: u64) -> Self {
        let config = CLruCacheConfig::new(NonZeroUsize::MIN.saturating_add(bytes as usize));
        let config = config.with_hasher(FxBuildHasher).with_scale(ByStatedBytes);
        Self(Mutex::new(CLruCache::with_config(config)))
    }

    pub fn get(&self, key: &K) -> Option<V> {
        self.entries().get(key).map(|(value, _)| value.clone())
    }

    pub fn put(&self, key: K, value: V, bytes: usize) {
        let _may_be_too_large = self.entries().put_with_weight(key, (value, bytes));
    }

    fn entries(&self) -> MutexGuard<'_, Entries<K, V>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

//! Counts open TCP connections, overall and for each address.

use std::{
    collections::HashMap,
    net::IpAddr,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use carom_server::Origin;

#[derive(Clone)]
pub struct Gate {
    most: usize,
    most_per_address: usize,
    /// `None` counts all connections.
    open: Arc<Mutex<HashMap<Option<Origin>, usize>>>,
}

/// One place under one limit, given back when dropped.
pub struct Permit {
    gate: Gate,
    key: Option<Origin>,
}

impl Gate {
    pub fn new(most: usize, most_per_address: usize) -> Self {
        Self {
            most,
            most_per_address,
            open: Arc::default(),
        }
    }

    /// A place under the overall limit.
    pub fn admit(&self) -> Option<Permit> {
        self.take(None, self.most)
    }

    /// A place under this address's limit.
    pub fn admit_from(&self, ip: IpAddr) -> Option<Permit> {
        self.take(Some(ip.into()), self.most_per_address)
    }

    fn take(&self, key: Option<Origin>, most: usize) -> Option<Permit> {
        let mut open = self.lock();
        let count = open.entry(key).or_default();
        (*count < most).then(|| {
            *count += 1;
            Permit {
                gate: self.clone(),
                key,
            }
        })
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<Option<Origin>, usize>> {
        self.open.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        let mut open = self.gate.lock();
        match open.get_mut(&self.key) {
            Some(count @ 2..) => *count -= 1,
            _ => _ = open.remove(&self.key),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_subscriber_has_one_allowance_and_leaves_nothing_behind() {
        let gate = Gate::new(10, 2);
        let admit = |ip: &str| gate.admit_from(ip.parse().unwrap());
        let held = [
            admit("2001:db8::1"),
            admit("2001:db8::2"),
            admit("2001:db8:0:1::1"),
        ];
        assert!(held.iter().all(Option::is_some));
        assert!(admit("2001:db8::3").is_none());
        drop(held);
        assert!(gate.lock().is_empty());
    }
}

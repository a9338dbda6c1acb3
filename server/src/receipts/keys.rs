//! The secrets that every server with the same key shares.

use aes_gcm::{AeadInOut, Aes256Gcm, KeyInit};
use carom_netcode::{
    PROTOCOL_VERSION, SecretKey,
    internal::{codec, decode_message},
};
use serde::{Serialize, de::DeserializeOwned};
use sha2::{Digest, Sha256};
use siphasher::sip128::SipHasher24;

/// The version of all that is sealed or stored. Servers of two versions share nothing.
const FORMAT: u8 = 1;
const NONCE_LEN: usize = 12;
const TAG_LEN: usize = 16;

/// What a value is sealed as, so that it cannot be passed off as another.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    Manifest,
    Snapshot,
    Member,
}

pub(crate) struct Keys {
    cipher: Aes256Gcm,
    nonces: SipHasher24,
    names: SipHasher24,
    pub(super) chain: [u8; 16],
}

impl Keys {
    pub fn new(key: &SecretKey) -> Self {
        let derive = |label: &str| -> [u8; 32] {
            let versioned = Sha256::new_with_prefix([PROTOCOL_VERSION, FORMAT]);
            let keyed = versioned.chain_update(label).chain_update(key.to_bytes());
            keyed.finalize().into()
        };
        let short = |label| {
            let long = derive(label);
            std::array::from_fn(|i| long[i])
        };
        Self {
            cipher: Aes256Gcm::new(&derive("seal").into()),
            nonces: SipHasher24::new_with_key(&short("nonce")),
            names: SipHasher24::new_with_key(&short("name")),
            chain: short("chain"),
        }
    }

    /// Encrypts a value. Its nonce is a keyed hash of it, so servers that share no counter never
    /// use one for two values.
    pub fn seal(&self, purpose: Purpose, value: &impl Serialize) -> Vec<u8> {
        let mut bytes = vec![purpose as u8];
        codec::encode(value, &mut bytes);
        let hash = self.nonces.hash(&bytes).as_bytes();
        let nonce: [u8; NONCE_LEN] = std::array::from_fn(|i| hash[i]);
        let tag = self
            .cipher
            .encrypt_inout_detached(&nonce.into(), &[], bytes.as_mut_slice().into())
            .expect("it is far shorter than the cipher's limit");
        bytes.extend(tag.into_iter().chain(nonce));
        bytes
    }

    /// The value, if a server with this key sealed it for this purpose.
    pub fn open<T: DeserializeOwned>(&self, purpose: Purpose, sealed: &[u8]) -> Option<T> {
        let (rest, &nonce) = sealed.split_last_chunk::<NONCE_LEN>()?;
        let (bytes, &tag) = rest.split_last_chunk::<TAG_LEN>()?;
        let mut bytes = bytes.to_vec();
        self.cipher
            .decrypt_inout_detached(&nonce.into(), &[], bytes.as_mut_slice().into(), &tag.into())
            .ok()?;
        decode_message(bytes.strip_prefix(&[purpose as u8])?).ok()
    }

    /// A name for a value that tells nothing of it.
    pub fn name(&self, value: &impl Serialize) -> u128 {
        let mut bytes = Vec::new();
        codec::encode(value, &mut bytes);
        self.names.hash(&bytes).as_u128()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sealed_value_opens_only_unchanged_with_its_key_and_for_its_purpose() {
        let [keys, others] = [1, 2].map(|byte| Keys::new(&SecretKey::from_bytes([byte; 32])));
        let sealed = keys.seal(Purpose::Manifest, &"the room");
        let open = |keys: &Keys, purpose, bytes: &[u8]| keys.open::<String>(purpose, bytes);
        assert_eq!(open(&keys, Purpose::Manifest, &sealed).unwrap(), "the room");
        assert!(!sealed.windows(4).any(|bytes| bytes == b"room"));
        assert_eq!(open(&keys, Purpose::Snapshot, &sealed), None);
        assert_eq!(open(&others, Purpose::Manifest, &sealed), None);
        for place in 0..sealed.len() {
            let mut changed = sealed.clone();
            changed[place] ^= 1;
            assert_eq!(open(&keys, Purpose::Manifest, &changed), None);
            assert_eq!(open(&keys, Purpose::Manifest, &sealed[..place]), None);
        }
    }
}

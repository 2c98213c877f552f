//! The files that an instance is read from, and their form in a link or in local storage.

use std::rc::Rc;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use miniz_oxide::deflate::compress_to_vec_zlib;
use miniz_oxide::inflate::decompress_to_vec_zlib_with_limit;
use serde::{Deserialize, Serialize};
use shared::formats::{File, InstanceOptions, Loaded, read_instance};
use shared::refusal::Refusal;

/// Larger files would fit neither a link nor local storage.
const MOST_PACKED_BYTES: usize = 12 << 20;
const COMPRESSION_LEVEL: u8 = 2;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct NamedBytes {
    pub name: String,
    #[serde(with = "serde_bytes")]
    pub bytes: Vec<u8>,
}

impl NamedBytes {
    pub fn is_weights(&self) -> bool {
        self.name.to_lowercase().ends_with(".safetensors")
    }

    pub fn as_file(&self) -> File<'_> {
        File { name: &self.name, bytes: &self.bytes }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Source {
    pub instance: Rc<NamedBytes>,
    pub matrix: Option<Rc<NamedBytes>>,
    pub options: InstanceOptions,
}

/// Links and saved work hold this, so its fields are a stored format.
#[derive(Serialize, Deserialize)]
struct Packed {
    instance: Rc<NamedBytes>,
    matrix: Option<Rc<NamedBytes>>,
    /// As JSON, to which an option can be added.
    options: String,
}

impl Source {
    pub fn of(instance: NamedBytes) -> Self {
        Self { instance: instance.into(), matrix: None, options: InstanceOptions::default() }
    }

    pub fn read(&self) -> Result<Loaded, Refusal> {
        read_instance(self.instance.as_file(), self.matrix.as_deref().map(NamedBytes::as_file), &self.options)
    }

    /// `None` if the files are too large.
    pub fn pack(&self) -> Option<String> {
        let Self { instance, matrix, options } = self.clone();
        let bytes = postcard::to_allocvec(&Packed {
            instance,
            matrix,
            options: serde_json::to_string(&options).ok()?,
        })
        .ok()?;
        (bytes.len() <= MOST_PACKED_BYTES)
            .then(|| BASE64.encode(compress_to_vec_zlib(&bytes, COMPRESSION_LEVEL)))
    }

    pub fn unpack(text: &str) -> Option<Self> {
        let bytes = decompress_to_vec_zlib_with_limit(&BASE64.decode(text).ok()?, MOST_PACKED_BYTES).ok()?;
        let Packed { instance, matrix, options } = postcard::from_bytes(&bytes).ok()?;
        Some(Self { instance, matrix, options: serde_json::from_str(&options).ok()? })
    }
}

//! The built site, served from a sub-path of a plain static host, and a second host beside it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::{fs, thread};

use tiny_http::{Header, Request, Response, Server};

use crate::program::root;

const SUB_PATH: &str = "/some/sub/path/";
const TYPES: [(&str, &str); 5] = [
    (".html", "text/html"),
    (".js", "text/javascript"),
    (".wasm", "application/wasm"),
    (".css", "text/css"),
    (".svg", "image/svg+xml"),
];

#[derive(Default)]
pub struct Records {
    /// Served in place of the site's own files, or beside them.
    pub files: HashMap<String, Vec<u8>>,
    pub requests: Vec<String>,
    /// Requests that the site could not answer.
    pub misses: Vec<String>,
    pub requests_to_other_host: usize,
}

pub struct Site {
    /// The site's own, and the other.
    servers: [Arc<Server>; 2],
    pub records: Arc<Mutex<Records>>,
}

fn answer(request: Request, records: &mut Records, policy: &str) {
    records.requests.push(request.url().into());
    let path = request.url().split('?').next().and_then(|path| path.strip_prefix(SUB_PATH));
    let path = path.map(|path| if path.is_empty() { "index.html" } else { path });
    let read = |path: &str| {
        records.files.get(path).cloned().or_else(|| fs::read(root().join("dist").join(path)).ok())
    };
    let Some((bytes, path)) = path.and_then(|path| Some((read(path)?, path))) else {
        // The browser's own calls home have no referrer.
        if request.headers().iter().any(|header| header.field.equiv("Referer")) {
            records.misses.push(request.url().into());
        }
        return drop(request.respond(Response::empty(404)));
    };
    let kind = TYPES
        .iter()
        .find(|(extension, _)| path.ends_with(extension))
        .map_or("application/octet-stream", |known| known.1);
    let headers = [
        ("Content-Type", kind),
        ("Content-Security-Policy", policy),
        ("Access-Control-Allow-Origin", "*"),
        ("Cache-Control", "no-store"),
    ];
    let response = headers.into_iter().fold(Response::from_data(bytes), |response, (name, value)| {
        response.with_header(Header::from_bytes(name, value).unwrap())
    });
    thread::spawn(move || request.respond(response));
}

impl Site {
    pub fn serve() -> Self {
        let site = Self {
            servers: [0; 2].map(|_| Arc::new(Server::http("127.0.0.1:0").unwrap())),
            records: Arc::default(),
        };
        // The page and its workers must work although every host but these two is forbidden.
        let policy =
            format!("default-src 'self' 'unsafe-inline' 'unsafe-eval' blob: http://{}", site.address(1));
        for (index, server) in site.servers.clone().into_iter().enumerate() {
            let (records, policy) = (site.records.clone(), policy.clone());
            thread::spawn(move || {
                for request in server.incoming_requests() {
                    let mut records = records.lock().unwrap();
                    records.requests_to_other_host += index;
                    answer(request, &mut records, &policy);
                }
            });
        }
        site
    }

    pub fn address(&self, server: usize) -> String {
        self.servers[server].server_addr().to_string()
    }

    pub fn url(&self, server: usize) -> String {
        format!("http://{}{SUB_PATH}", self.address(server))
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        self.servers.iter().for_each(|server| server.unblock());
        if !thread::panicking() {
            let records = self.records.lock().unwrap();
            assert!(
                records.misses.is_empty() && records.requests_to_other_host == 0,
                "the page asked for something outside its site: {:?}",
                records.misses
            );
        }
    }
}

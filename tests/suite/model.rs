//! `browse model`, against a stand-in for Hugging Face on loopback.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::{Path, PathBuf};

use browse_tests::{Browse, Response, Site, assert_has, assert_lacks};

const WEIGHTS: &str = "onnx/model_quantized.onnx";
const FILES: [&str; 2] = ["vocab.txt", WEIGHTS];
const MULTILINGUAL_FILES: [&str; 2] = ["sentencepiece.bpe.model", "model.safetensors"];
const UNAVAILABLE: &str = "cave_model_unavailable";

/// Where `scripts/test` has put the real model.
pub fn installed_folder() -> PathBuf {
    let chosen = std::env::var_os("CAVEMAN_BROWSE_MODEL_DIR").map(PathBuf::from);
    chosen.or_else(browse_meaning::default_folder).expect("a cache folder")
}

fn real(file: &str) -> Vec<u8> {
    fs::read(installed_folder().join(file)).expect("`browse model install` has been run")
}

pub fn copy_model(to: &Path) {
    fs::create_dir_all(to.join("onnx")).unwrap();
    FILES.iter().for_each(|file| fs::write(to.join(file), real(file)).unwrap());
}

/// By links, since it is large. Nothing may write through them.
pub fn link_multilingual(to: &Path) {
    fs::create_dir_all(to).unwrap();
    for file in MULTILINGUAL_FILES {
        std::os::unix::fs::symlink(installed_folder().join(file), to.join(file)).unwrap();
    }
}

/// Like the real one, it redirects to where a file is kept. `alter` may change the weights.
fn hub(alter: fn(&mut Vec<u8>)) -> Site {
    let site = Site::new().route("/kept/vocab.txt", |_| Response::new("text/plain", real("vocab.txt")));
    let site = site.route(&format!("/kept/{WEIGHTS}"), move |_| {
        let mut bytes = real(WEIGHTS);
        alter(&mut bytes);
        Response::new("application/octet-stream", bytes)
    });
    site.handler(|request| {
        if let Some(rest) = request.path.strip_prefix("/sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2/") {
            return Some(Response::new("application/octet-stream", real(rest.rsplit('/').next()?)));
        }
        let (_, file) = request.path.strip_prefix("/Xenova/all-MiniLM-L6-v2/resolve/")?.split_once('/')?;
        Some(Response::redirect(&format!("/kept/{file}")))
    })
}

fn user(endpoint: &str) -> Browse {
    let browse = Browse::new().env("CAVEMAN_BROWSE_MODEL_DIR", "model").env("HF_ENDPOINT", endpoint);
    browse.env("NO_PROXY", "127.0.0.1")
}

#[track_caller]
fn assert_no_weights(browse: &Browse) {
    assert_eq!(fs::read_dir(browse.path("model/onnx")).map_or(0, Iterator::count), 0);
    assert_eq!(browse.json(&["model", "status"])["installed"], false);
}

#[test]
fn the_model_is_installed_checked_mended_and_removed() {
    let hub = hub(|_| ());
    let browse = user(&hub.url("/"));
    assert_has(&browse.ok(&["model", "status"]), "not installed");
    let installed = browse.run(&["model", "install"]);
    assert_has(&installed.stderr, "498.9 of 498.9 MB");
    assert_has(&installed.ok(), "installed all-MiniLM-L6-v2 in /");
    assert_eq!(browse.json(&["model", "install"])["changed"], false);

    let mut damaged = real(WEIGHTS);
    damaged[1 << 20] ^= 1;
    fs::write(browse.path("model").join(WEIGHTS), damaged).unwrap();
    assert_has(&browse.err(&["model", "status"], UNAVAILABLE), "model_quantized.onnx is damaged");
    assert_has(&browse.run(&["doctor"]).stdout, "FAIL model: ");
    browse.ok(&["model", "install"]);
    assert_has(&browse.ok(&["model", "status"]), "intact");

    fs::write(browse.path("model/notes.txt"), "mine").unwrap();
    assert_has(&browse.ok(&["model", "remove"]), "removed");
    assert_eq!(fs::read_dir(browse.path("model")).unwrap().count(), 1);
    assert_has(&browse.ok(&["model", "remove"]), "not installed");
}

#[test]
fn a_download_with_other_bytes_is_not_kept() {
    let alterations: [fn(&mut Vec<u8>); 3] =
        [|bytes| bytes[99] ^= 1, |bytes| bytes.truncate(99), |bytes| bytes.push(0)];
    for hub in alterations.map(hub) {
        let browse = user(&hub.url("/"));
        assert_has(&browse.err(&["model", "install"], UNAVAILABLE), "its SHA-256 is not");
        assert_no_weights(&browse);
    }
}

#[test]
fn a_download_that_breaks_off_is_not_kept_and_the_next_one_finishes() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let browse = user(&format!("http://{}", listener.local_addr().unwrap()));
    let server = std::thread::spawn(move || {
        for (file, divisor) in FILES.into_iter().zip([1, 2]) {
            let (mut stream, bytes) = (listener.accept().unwrap().0, real(file));
            BufReader::new(&stream).lines().find(|line| line.as_ref().unwrap().is_empty());
            write!(stream, "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: {}\r\n\r\n", bytes.len()).unwrap();
            stream.write_all(&bytes[..bytes.len() / divisor]).unwrap();
        }
    });
    assert_has(&browse.err(&["model", "install"], UNAVAILABLE), "it broke off after");
    server.join().unwrap();
    assert_no_weights(&browse);

    // What a killed install leaves behind.
    fs::write(browse.path("model/onnx/model_quantized.part"), "half").unwrap();
    link_multilingual(&browse.path("model"));
    let hub = hub(|_| ());
    browse.cmd(&["model", "install"]).env("HF_ENDPOINT", hub.url("/")).ok();
    assert_eq!(fs::read_dir(browse.path("model/onnx")).unwrap().count(), 1);
    assert_has(&browse.ok(&["model", "status"]), "intact");
}

#[test]
fn a_mirror_is_reached_over_tls_only_with_a_trusted_certificate() {
    let (hub, browse) = (hub(|_| ()), user(""));
    link_multilingual(&browse.path("model"));
    let (_front, port) = browse.tls_front(hub.port());
    let install = || browse.cmd(&["model", "install"]).env("HF_ENDPOINT", format!("https://127.0.0.1:{port}"));
    assert_has(&install().err(UNAVAILABLE), "certificate");
    install().env("SSL_CERT_FILE", browse.path("cert.pem")).ok();
}

#[test]
fn a_failure_names_its_cause_and_no_password() {
    let site = Site::new();
    let browse = user(&site.url("/").replace("//", "//ada:hunter2@"));
    let refusal = browse.err(&["model", "install"], UNAVAILABLE);
    assert_has(&refusal, "status 404");
    assert_lacks(&refusal, "hunter2");
    let refusal = browse.cmd(&["model", "install"]).env("HF_ENDPOINT", "nowhere").err(UNAVAILABLE);
    assert_has(&refusal, "not an http(s) one");

    let proxy = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", proxy.local_addr().unwrap());
    let asked = std::thread::spawn(move || BufReader::new(proxy.accept().unwrap().0).lines().next().unwrap().unwrap());
    browse.cmd(&["model", "install"]).env("NO_PROXY", "example.test").env("ALL_PROXY", address).err(UNAVAILABLE);
    assert_has(&asked.join().unwrap(), &format!("127.0.0.1:{}", site.port()));
}

#[test]
fn the_model_is_taken_from_a_folder() {
    let browse = user("nowhere");
    assert_has(&browse.err(&["model", "install", "copy"], UNAVAILABLE), "there is no such file");
    copy_model(&browse.path("copy"));
    fs::rename(browse.path("copy").join(WEIGHTS), browse.path("copy/model_quantized.onnx")).unwrap();
    assert_has(&browse.ok(&["model", "install", "copy"]), "adds paraphrase-multilingual");
    assert_eq!(browse.json(&["model", "status"])["installed"], true);
    assert_has(&browse.ok(&["model", "status"]), "is not; `browse model install` downloads it (476 MB)");

    // Half of the multilingual model is a mistake, and the whole is added to what is there.
    link_multilingual(&browse.path("copy"));
    fs::rename(browse.path("copy/model.safetensors"), browse.path("aside")).unwrap();
    assert_has(&browse.err(&["model", "install", "copy"], UNAVAILABLE), "model.safetensors could not be fetched");
    fs::rename(browse.path("aside"), browse.path("copy/model.safetensors")).unwrap();
    browse.ok(&["model", "install", "copy"]);
    assert_has(&browse.ok(&["model", "status"]), "so is paraphrase-multilingual");
    fs::write(browse.path("model/model.safetensors"), "half").unwrap();
    assert_has(&browse.err(&["model", "status"], UNAVAILABLE), "model.safetensors is damaged");
}

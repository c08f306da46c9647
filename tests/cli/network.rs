//! The way from the CLI to a server: proxies, and a server that has too few open files.

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use crate::web::Running;
use crate::world::{BINARY, Call, World, assert_has};

fn log_in(world: &World, server: &Running) {
    let token = world.token("dev");
    let login = world.workban("login --token-stdin").args(&server.url);
    login.stdin(token).ok();
    world.workban("init --yes --server").args(&server.url).ok();
}

/// A SOCKS5 proxy that records which host it is asked for, and connects only to `server`.
struct Socks {
    address: String,
    hosts: Arc<Mutex<Vec<String>>>,
}

impl Socks {
    fn start(server: &Running) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap().to_string();
        let hosts = Arc::new(Mutex::new(Vec::new()));

        let (server, recorded) = (server.address().to_owned(), Arc::clone(&hosts));
        thread::spawn(move || {
            for mut client in listener.incoming().flatten() {
                recorded.lock().unwrap().push(shake_hands(&mut client));
                let upstream = TcpStream::connect(&server).unwrap();
                pipe(&client, &upstream);
                pipe(&upstream, &client);
            }
        });
        Self { address, hosts }
    }
}

fn read_bytes(stream: &mut TcpStream, count: u8) -> Vec<u8> {
    let mut bytes = vec![0; count.into()];
    stream.read_exact(&mut bytes).unwrap();
    bytes
}

/// Plays the proxy's part of RFC 1928 without authentication, and returns the wanted host.
fn shake_hands(client: &mut TcpStream) -> String {
    const IPV4: u8 = 1;

    let method_count = read_bytes(client, 2)[1];
    read_bytes(client, method_count);
    client.write_all(&[5, 0]).unwrap();

    let host = if read_bytes(client, 4)[3] == IPV4 {
        let octets: [u8; 4] = read_bytes(client, 4).try_into().unwrap();
        Ipv4Addr::from(octets).to_string()
    } else {
        let length = read_bytes(client, 1)[0];
        String::from_utf8(read_bytes(client, length)).unwrap()
    };
    let _port = read_bytes(client, 2);
    client
        .write_all(&[5, 0, 0, IPV4, 0, 0, 0, 0, 0, 0])
        .unwrap();
    host
}

fn pipe(from: &TcpStream, to: &TcpStream) {
    let (mut from, mut to) = (from.try_clone().unwrap(), to.try_clone().unwrap());
    thread::spawn(move || io::copy(&mut from, &mut to));
}

#[test]
fn a_socks_proxy_is_used_unless_no_proxy_names_the_host() {
    let world = World::new();
    let server = Running::serve(&world, "127.0.0.1:0");
    log_in(&world, &server);
    let socks = Socks::start(&server);
    let through = |scheme| {
        let proxy = format!("{scheme}://{}", socks.address);
        world.workban("task create Cart").env("ALL_PROXY", proxy)
    };

    through("socks5").ok();
    through("socks5h").ok();
    through("socks5").env("NO_PROXY", "127.0.0.1").ok();

    assert_eq!(*socks.hosts.lock().unwrap(), ["127.0.0.1", "127.0.0.1"]);
    assert_eq!(world.show(3)["title"], "Cart");
}

#[test]
fn a_proxy_that_fails_is_named_without_its_password() {
    let world = World::new();
    let server = Running::serve(&world, "127.0.0.1:0");
    log_in(&world, &server);

    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let proxy = listener.local_addr().unwrap();
    thread::spawn(move || listener.incoming().for_each(drop));
    let list = world.workban("task list");
    let list = list.env("ALL_PROXY", format!("socks5://dev:secret@{proxy}"));

    let output = list.exits(2);
    assert_has(&output, &[&format!("through the proxy {proxy}")]);
    assert!(!output.contains("secret"), "{output}");
}

#[test]
fn an_unusable_certificate_file_is_named() {
    let world = World::new();
    let server = Running::serve(&world, "127.0.0.1:0");

    for (file, cause) in [("README.md", "no certificates"), ("typo", "cannot read")] {
        let url = format!("https://{}", server.address());
        let login = world.workban("login --token-stdin").args(&url).stdin("t");
        let output = login.env("SSL_CERT_FILE", file).exits(2);
        assert_has(&output, &[file, cause, "SSL_CERT_FILE"]);
    }
}

fn serve_with_ulimit(world: &World, options: &str) -> Running {
    let mut shell = world.program("sh");
    let script = format!(r#"ulimit {options} && exec "$0" serve --data ../server --listen "$1""#);
    shell.args(["-c", &script, BINARY, "127.0.0.1:0"]);
    Running::start(Call::new(shell))
}

#[test]
fn more_idle_connections_than_open_files_do_not_open_the_guard() {
    let world = World::new();
    let server = serve_with_ulimit(&world, "-n 96");
    log_in(&world, &server);

    let _idle = [(); 120].map(|()| TcpStream::connect(server.address()).unwrap());

    assert_has(&world.edit_as("s1").denial(), &["no task In Progress"]);
    world.ok("task create Cart");
}

#[cfg(target_os = "linux")]
#[test]
fn the_server_raises_its_soft_limit_on_open_files() {
    let world = World::new();
    let server = serve_with_ulimit(&world, "-S -n 96");

    let limits = std::fs::read_to_string(format!("/proc/{}/limits", server.child.id())).unwrap();
    let (_, rest) = limits.split_once("Max open files").unwrap();
    let soft: u64 = rest.split_whitespace().next().unwrap().parse().unwrap();
    assert!(soft > 96, "{soft}");
}

//! The real binary, and real clients that reach it over loopback.

use std::{
    io::{BufRead, BufReader, Read, Write},
    iter::from_fn,
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, TcpStream, UdpSocket},
    process::{Child, ChildStdout, Command, ExitStatus, Stdio},
    sync::atomic::{AtomicU8, Ordering},
    thread,
    time::{Duration, Instant},
};

use carom_net::{
    Client, ClientConfig, Endpoint, Label, Name, Reason, Request, Session, Status, Verdict,
};
use carom_server::internal::Caller;
use carom_sim::Input;
use tempfile::TempDir;
use tungstenite::{Message, WebSocket, client::IntoClientRequest};

pub const TIME: Reason = Reason::Decided(Label::new("time"));

pub const LOOPBACK: &str = "127.0.0.1:0";
const BINARY: &str = env!("CARGO_BIN_EXE_carom-server");
const PATIENCE: Duration = Duration::from_secs(30);

/// Asks again every few milliseconds, and fails if the answer is too long in coming.
#[track_caller]
pub fn eventually<T>(mut attempt: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(answer) = attempt() {
            return answer;
        }
        assert!(start.elapsed() < PATIENCE, "waited too long");
        thread::sleep(Duration::from_millis(4));
    }
}

/// A working folder, with rules for a one-second match in `short.toml`.
pub fn folder() -> TempDir {
    let folder = TempDir::new().unwrap();
    std::fs::write(
        folder.path().join("short.toml"),
        "[match]\ntime_limit = 1\n",
    )
    .unwrap();
    folder
}

/// A server process, killed when dropped.
pub struct Server {
    child: Child,
    stdout: BufReader<ChildStdout>,
    announced: Vec<String>,
}

impl Server {
    /// Returns when it is ready, or has given up. UDP is on a free loopback port unless `args` say.
    pub fn start(folder: &TempDir, args: &[&str]) -> Self {
        Self::spawn(Command::new(BINARY), folder, args)
    }

    /// The same, with `prepare` run in the new process first. It must be async-signal-safe.
    #[cfg(unix)]
    #[expect(unsafe_code, reason = "only the child's own state may change")]
    pub fn start_after(
        prepare: impl FnMut() -> std::io::Result<()> + Send + Sync + 'static,
        folder: &TempDir,
        args: &[&str],
    ) -> Self {
        let mut command = Command::new(BINARY);
        // SAFETY: each caller makes one system call, which neither allocates nor locks.
        unsafe { std::os::unix::process::CommandExt::pre_exec(&mut command, prepare) };
        Self::spawn(command, folder, args)
    }

    fn spawn(mut command: Command, folder: &TempDir, args: &[&str]) -> Self {
        if !args.contains(&"--listen") {
            command.args(["--listen", LOOPBACK]);
        }
        command
            .args(args)
            .env_remove("CAROM_CLUSTER")
            .current_dir(folder)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let stdout = BufReader::new(child.stdout.take().unwrap());
        let mut server = Self {
            child,
            stdout,
            announced: Vec::new(),
        };
        while let Some(line) = server.next_line() {
            let is_last = line.starts_with("public key");
            server.announced.push(line);
            if is_last {
                break;
            }
        }
        server
    }

    pub fn next_line(&mut self) -> Option<String> {
        (&mut self.stdout).lines().next().map(Result::unwrap)
    }

    /// The rest of the line of standard output that begins so.
    pub fn announced(&self, start: &str) -> &str {
        self.announced
            .iter()
            .find_map(|line| line.strip_prefix(start))
            .expect(start)
            .trim()
    }

    /// Where it listens for `udp`, `http` or `metrics`.
    pub fn address(&self, what: &str) -> SocketAddr {
        self.announced(&format!("listening on {what}"))
            .parse()
            .unwrap()
    }

    pub fn metric(&self, name: &str) -> u64 {
        let text = get(self.address("metrics"), "/metrics", "");
        text.lines()
            .find_map(|line| line.strip_prefix(name)?.strip_prefix(' ')?.parse().ok())
            .expect(name)
    }

    #[cfg(unix)]
    pub fn signal(&self, name: &str) {
        assert!(
            Command::new("sh")
                .args(["-c", &format!("kill -s {name} {}", self.child.id())])
                .status()
                .unwrap()
                .success()
        );
    }

    /// Waits for it to end by itself, and returns its standard error too.
    pub fn exit(mut self) -> (ExitStatus, String) {
        let status = eventually(|| self.child.try_wait().unwrap());
        (
            status,
            std::io::read_to_string(self.child.stderr.take().unwrap()).unwrap(),
        )
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

pub fn connect(address: SocketAddr) -> TcpStream {
    let stream = TcpStream::connect(address).unwrap();
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    stream
}

/// The whole response, head and body.
pub fn get(address: SocketAddr, path: &str, headers: &str) -> String {
    let mut stream = connect(address);
    let request =
        format!("GET {path} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n{headers}\r\n");
    stream.write_all(request.as_bytes()).unwrap();
    let mut response = String::new();
    stream.read_to_string(&mut response).unwrap();
    response
}

pub fn websocket(address: SocketAddr, forwarded_for: Option<&str>) -> Option<WebSocket<TcpStream>> {
    let mut request = format!("ws://{address}/ws").into_client_request().unwrap();
    if let Some(hops) = forwarded_for {
        request
            .headers_mut()
            .insert("x-forwarded-for", hops.parse().unwrap());
    }
    tungstenite::client(request, connect(address))
        .ok()
        .map(|(socket, _)| socket)
}

pub enum Link {
    Udp(UdpSocket),
    WebSocket(Box<WebSocket<TcpStream>>),
    WebRtc(UdpSocket, Box<Caller>),
}

/// A connected socket, which hears only from `server`.
pub fn udp_socket(server: SocketAddr) -> UdpSocket {
    let own: IpAddr = if server.is_ipv4() {
        Ipv4Addr::LOCALHOST.into()
    } else {
        Ipv6Addr::LOCALHOST.into()
    };
    let socket = UdpSocket::bind((own, 0)).unwrap();
    socket.connect(server).unwrap();
    socket.set_nonblocking(true).unwrap();
    socket
}

impl Link {
    pub fn udp(server: impl Into<SocketAddr>) -> Self {
        Self::Udp(udp_socket(server.into()))
    }

    pub fn websocket(server: SocketAddr) -> Self {
        let socket = websocket(server, None).unwrap();
        socket.get_ref().set_nonblocking(true).unwrap();
        Self::WebSocket(Box::new(socket))
    }

    fn send(&mut self, datagram: &[u8]) {
        match self {
            Self::Udp(socket) => _ = socket.send(datagram),
            Self::WebSocket(socket) => _ = socket.send(Message::binary(datagram.to_vec())),
            Self::WebRtc(socket, caller) => {
                caller.transmit(Instant::now(), Some(datagram), |packet| {
                    _ = socket.send(packet)
                })
            }
        }
    }

    pub fn receive(&mut self) -> Vec<Vec<u8>> {
        let mut buffer = [0; 2048];
        let mut read = |socket: &UdpSocket| {
            socket
                .recv(&mut buffer)
                .ok()
                .map(|len| buffer[..len].to_vec())
        };
        match self {
            Self::Udp(socket) => from_fn(|| read(socket)).collect(),
            Self::WebSocket(socket) => {
                from_fn(|| Some(socket.read().ok()?.into_data().into())).collect()
            }
            Self::WebRtc(socket, caller) => {
                let (now, mut datagrams) = (Instant::now(), Vec::new());
                while let Some(packet) = read(socket) {
                    caller.receive(now, &packet, |datagram| datagrams.push(datagram.to_vec()));
                }
                caller.transmit(now, None, |packet| _ = socket.send(packet));
                datagrams
            }
        }
    }
}

/// A client in the public queue, on the real clock.
pub struct Player {
    pub link: Link,
    pub client: Client,
    epoch: Instant,
}

impl Player {
    pub fn new(link: Link) -> Self {
        Self::configured(link, |_| {})
    }

    pub fn configured(link: Link, configure: impl FnOnce(&mut ClientConfig)) -> Self {
        static SEED: AtomicU8 = AtomicU8::new(0);
        let mut config = ClientConfig::new(Request::Play {
            name: Name::lossy("../Red"),
            room: None,
        });
        configure(&mut config);
        let client = Client::new(config, [SEED.fetch_add(1, Ordering::Relaxed); 32]);
        Self {
            link,
            client,
            epoch: Instant::now(),
        }
    }

    pub fn frame(&mut self) -> Status {
        let now = self.epoch.elapsed();
        for datagram in self.link.receive() {
            self.client.handle_datagram(now, &datagram);
        }
        self.client.advance(now, &mut |_, _| Input {
            stick: [40, 0],
            fire: true,
            aim: [0; 2],
        });
        while let Some(datagram) = self.client.poll_transmit(now) {
            self.link.send(datagram);
        }
        self.client.status()
    }

    #[track_caller]
    pub fn until(&mut self, status: Status) {
        eventually(|| (self.frame() == status).then_some(()));
    }
}

/// Runs both players until they have been paired.
#[track_caller]
pub fn pair(links: [Link; 2]) -> [Player; 2] {
    let mut players = links.map(Player::new);
    eventually(|| {
        players
            .each_mut()
            .map(|player| (player.frame(), player.client.view().is_some()).1)
            .eq(&[true; 2])
            .then_some(())
    });
    players
}

/// Runs both players until the server has logged some of their match.
#[track_caller]
pub fn play_a_little(players: &mut [Player; 2]) {
    eventually(|| {
        let ticks = players.each_mut().map(|player| {
            player.frame();
            player.client.view().map_or(0, |view| view.world.tick())
        });
        (ticks[0].min(ticks[1]) >= 30).then_some(())
    });
}

/// Runs both players to the end, where they must agree.
#[track_caller]
pub fn finish(players: &mut [Player; 2]) -> Verdict {
    let [first, second] = eventually(|| match players.each_mut().map(Player::frame) {
        [Status::Ended(first), Status::Ended(second)] => Some([first, second]),
        [Status::Failed(failure), _] | [_, Status::Failed(failure)] => panic!("{failure}"),
        _ => None,
    });
    assert_eq!(first, second);
    first
}

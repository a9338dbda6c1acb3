//! A server under test, and what the kernel knows of it.

use std::{
    env, fs,
    io::{self, BufRead, BufReader, Write},
    net::{Ipv4Addr, SocketAddr, SocketAddrV4, TcpListener, TcpStream},
    os::unix::process::CommandExt,
    path::PathBuf,
    process::{Child, Command, Stdio},
    sync::OnceLock,
    thread,
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use nix::{
    sched::{CpuSet, sched_getaffinity, sched_setaffinity},
    sys::{
        prctl,
        signal::{Signal, kill},
        wait::{WaitPidFlag, waitpid},
    },
    time::ClockId,
    unistd::Pid,
};
use tempfile::NamedTempFile;

pub const ANY_PORT: SocketAddr = SocketAddr::V4(SocketAddrV4::new(Ipv4Addr::LOCALHOST, 0));
/// Every server's lasting key, so each gives receipts. None of this traffic is secret.
pub const KEY: [u8; 32] = [7; 32];

/// Keeps this process to one core, and gives another for the servers, if there is one. Left to
/// itself, the scheduler often runs both ends of a loopback socket on the same core.
fn servers_core() -> nix::Result<CpuSet> {
    static CORE: OnceLock<nix::Result<CpuSet>> = OnceLock::new();
    *CORE.get_or_init(|| {
        let allowed = sched_getaffinity(Pid::this())?;
        let mut cores = (0..CpuSet::count()).filter(|&core| allowed.is_set(core) == Ok(true));
        let first = cores.next().unwrap_or(0);
        let [mut own, mut servers] = [CpuSet::new(); 2];
        own.set(first)?;
        servers.set(cores.next().unwrap_or(first))?;
        sched_setaffinity(Pid::this(), &own).map(|()| servers)
    })
}

/// `carom-server`, and the rules and the key to run it with.
pub struct Binary {
    path: PathBuf,
    rules: NamedTempFile,
    key: NamedTempFile,
    /// The least severe messages that its servers print.
    pub log: &'static str,
}

impl Binary {
    /// Unless a path is given, builds it beside this program, so that a stale one is never timed.
    pub fn find(given: Option<PathBuf>, rules_file: &str) -> Result<Self> {
        let path = given.map_or_else(Self::build, Ok)?;
        let (rules, key) = (NamedTempFile::new()?, NamedTempFile::new()?);
        fs::write(&rules, rules_file)?;
        let digits = KEY.map(|byte| format!("{byte:02x}")).concat();
        fs::write(&key, format!("carom-secret-key-1 {digits}"))?;
        Ok(Self {
            path,
            rules,
            key,
            log: "warn",
        })
    }

    fn build() -> Result<PathBuf> {
        let profile = if cfg!(debug_assertions) {
            "dev"
        } else {
            "release"
        };
        let status = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()))
            .args(["build", "--package", "carom-server", "--profile", profile])
            .current_dir(env!("CARGO_MANIFEST_DIR"))
            .status()
            .context("cannot run cargo to build carom-server; pass --binary")?;
        ensure!(status.success(), "cannot build carom-server");
        Ok(env::current_exe()?.with_file_name("carom-server"))
    }

    /// What each of Carom's servers is started with.
    pub fn flags(&self) -> [String; 2] {
        let key = format!("--key={}", self.key.path().display());
        [key, format!("--log={}", self.log)]
    }

    /// Runs it with its default limits.
    pub fn start(&self, flags: &[&str]) -> Result<Process> {
        self.start_at(ANY_PORT, flags)
    }

    pub fn start_at(&self, address: SocketAddr, flags: &[&str]) -> Result<Process> {
        let mut command = Command::new(&self.path);
        command
            .arg(format!("--listen={address}"))
            .args(self.flags())
            .arg("--rules")
            .arg(self.rules.path())
            .args(flags);
        Process::start(command).with_context(|| format!("cannot start {}", self.path.display()))
    }
}

/// It is killed when dropped.
pub struct Process {
    child: Child,
    pub address: SocketAddr,
    pub http: Option<SocketAddr>,
    metrics: Option<SocketAddr>,
}

impl Process {
    /// This program again, as the server that `--be` names.
    pub fn own(role: &str, flags: &[String]) -> Result<Self> {
        let mut command = Command::new(env::current_exe()?);
        command.args(["server", "--be", role, "--"]).args(flags);
        Self::start(command).with_context(|| format!("cannot start the server `{role}`"))
    }

    /// A cluster's store, which keeps nothing on disk.
    pub fn store() -> Result<Self> {
        let address = TcpListener::bind(ANY_PORT)?.local_addr()?;
        let spawn = |program| {
            let mut command = Command::new(program);
            command.args(["--bind", "127.0.0.1", "--save", "", "--port"]);
            Self::spawn(
                command
                    .arg(address.port().to_string())
                    .stdout(Stdio::null()),
            )
        };
        let child = spawn("valkey-server").or_else(|_| spawn("redis-server"));
        let store = Self {
            child: child.context("cannot start valkey-server or redis-server")?,
            address,
            http: None,
            metrics: None,
        };
        let listens = (0..1000).any(|_| {
            thread::sleep(Duration::from_millis(5));
            TcpStream::connect(address).is_ok()
        });
        ensure!(listens, "the store did not listen");
        Ok(store)
    }

    fn spawn(command: &mut Command) -> io::Result<Child> {
        let core = servers_core()?;
        let prepare = move || {
            sched_setaffinity(Pid::from_raw(0), &core)?;
            // A suspended server would otherwise outlive a Ctrl-C.
            Ok(prctl::set_pdeathsig(Signal::SIGKILL)?)
        };
        // SAFETY: it makes two plain system calls, which are safe between fork and exec.
        #[expect(unsafe_code)]
        unsafe {
            command.pre_exec(prepare);
        }
        command.spawn()
    }

    fn start(mut command: Command) -> Result<Self> {
        let mut child = Self::spawn(command.stdout(Stdio::piped()))?;
        let mut lines = BufReader::new(child.stdout.take().context("no output")?).lines();
        let mut listener = |kind| -> Result<SocketAddr> {
            let line = lines.next().transpose()?.unwrap_or_default();
            let address = line.strip_prefix(&format!("listening on {kind} "));
            Ok(address.context("it did not listen")?.parse()?)
        };
        let address = listener("udp")?;
        let mut optional = |kind| {
            let flag = format!("--{kind}");
            let mut args = command.get_args().map(|arg| arg.to_string_lossy());
            let is_asked = args.any(|arg| arg.starts_with(&flag));
            is_asked.then(|| listener(kind)).transpose()
        };
        Ok(Self {
            child,
            address,
            http: optional("http")?,
            metrics: optional("metrics")?,
        })
    }

    fn pid(&self) -> Pid {
        Pid::from_raw(self.child.id().cast_signed())
    }

    /// Returns once it has stopped.
    pub fn suspend(&self) -> Result<()> {
        kill(self.pid(), Signal::SIGSTOP)?;
        waitpid(self.pid(), Some(WaitPidFlag::WUNTRACED))?;
        Ok(())
    }

    pub fn resume(&self) -> Result<()> {
        Ok(kill(self.pid(), Signal::SIGCONT)?)
    }

    /// Asks it to stop.
    pub fn terminate(&self) -> Result<()> {
        Ok(kill(self.pid(), Signal::SIGTERM)?)
    }

    pub fn has_exited(&mut self) -> Result<bool> {
        let status = self.child.try_wait()?;
        ensure!(
            status.is_none_or(|status| status.success()),
            "a server failed"
        );
        Ok(status.is_some())
    }

    /// One of the counters at its `--metrics`.
    pub fn counter(&self, name: &str) -> Result<u64> {
        let mut stream = TcpStream::connect(self.metrics.context("it has no metrics")?)?;
        stream.write_all(b"GET /metrics HTTP/1.0\r\n\r\n")?;
        let (text, start) = (io::read_to_string(stream)?, format!("carom_{name}_total "));
        let value = text.lines().find_map(|line| line.strip_prefix(&start));
        Ok(value
            .with_context(|| format!("it has no {name}"))?
            .parse()?)
    }

    /// Those that its UDP socket had no room for.
    pub fn dropped_datagrams(&self) -> Result<u64> {
        let local = format!(":{:04X}", self.address.port());
        let is_own = |line: &&str| {
            line.split_whitespace()
                .nth(1)
                .is_some_and(|at| at.ends_with(&local))
        };
        let table = fs::read_to_string("/proc/net/udp")?;
        let drops = table
            .lines()
            .find(is_own)
            .and_then(|line| line.split_whitespace().last());
        Ok(drops.context("the server has gone")?.parse()?)
    }

    /// User and system time, over all of its threads.
    pub fn cpu_time(&self) -> Result<Duration> {
        Ok(ClockId::pid_cpu_clock_id(self.pid())?.now()?.into())
    }

    /// How long its main thread has been ready to run while another process had the core.
    pub fn preempted(&self) -> Result<Duration> {
        let stats = fs::read_to_string(format!("/proc/{}/schedstat", self.pid()))?;
        let nanoseconds = stats
            .split_whitespace()
            .nth(1)
            .context("schedstat is too short")?;
        Ok(Duration::from_nanos(nanoseconds.parse()?))
    }

    pub fn rss_mib(&self) -> Result<f64> {
        self.mib("VmRSS:")
    }

    pub fn peak_rss_mib(&self) -> Result<f64> {
        self.mib("VmHWM:")
    }

    fn mib(&self, field: &str) -> Result<f64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.pid()))?;
        let kib = status.lines().find_map(|line| {
            line.strip_prefix(field)?
                .strip_suffix("kB")?
                .trim()
                .parse::<f64>()
                .ok()
        });
        Ok(kib.context("the server has gone")? / 1024.0)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

//! A PostgreSQL server of its own, from Debian's package.

use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::process::Command;

pub struct Postgres {
    folder: tempfile::TempDir,
    programs: PathBuf,
    port: String,
}

impl Postgres {
    pub fn start() -> Postgres {
        let programs = glob::glob("/usr/lib/postgresql/*/bin").unwrap().flatten().last();
        let port =
            std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port().to_string();
        let folder = tempfile::tempdir().unwrap();
        std::fs::set_permissions(folder.path(), std::fs::Permissions::from_mode(0o1777)).unwrap();
        let postgres = Postgres { folder, programs: programs.expect("postgresql is installed"), port };
        postgres.call("initdb", &["-A", "trust", "-U", "bench", "data"]);
        let settings =
            "-c listen_addresses=127.0.0.1 -c unix_socket_directories= -c shared_buffers=1GB -c jit=off";
        postgres.call("pg_ctl", &["-D", "data", "-l", "log", "-o", settings, "start"]);
        postgres
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn sql(&self, script: &str) -> String {
        std::fs::write(self.folder().join("script.sql"), script).unwrap();
        self.call("psql", &["-qAt", "-v", "ON_ERROR_STOP=1", "-f", "script.sql"])
    }

    /// Runs a pgbench script as a prepared statement.
    pub fn rate(&self, script: &str, connections: usize) -> f64 {
        std::fs::write(self.folder().join("load.sql"), script).unwrap();
        let (clients, time) =
            (format!("-c{connections}"), format!("-T{}", crate::seconds("LOAD_SECONDS", 5)));
        let report = self.call("pgbench", &["-n", "-M", "prepared", "-f", "load.sql", &clients, &time]);
        crate::wrk::figure(&report, "tps =").parse().unwrap()
    }

    fn call(&self, program: &str, arguments: &[&str]) -> String {
        let (program, is_root) = (self.programs.join(program), self.folder().metadata().unwrap().uid() == 0);
        // PostgreSQL refuses to run as root.
        let mut command = Command::new(if is_root { Path::new("runuser") } else { &program });
        if is_root {
            command.args(["-u", "nobody", "--"]).arg(&program);
        }
        command.envs([
            ("PGHOST", "127.0.0.1"),
            ("PGPORT", &self.port),
            ("PGUSER", "bench"),
            ("PGDATABASE", "postgres"),
        ]);
        let output = command.current_dir(self.folder()).args(arguments).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.call("pg_ctl", &["-D", "data", "-m", "immediate", "stop"]);
    }
}

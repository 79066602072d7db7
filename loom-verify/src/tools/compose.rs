//! The servers that a repository is set up for, told from compose files and `.env` examples.

use std::path::PathBuf;

use crate::repo::{Data, Reader};
use crate::source::{Place, Span};

/// Each server, with the words that stand for it in an image's name, a URL's scheme or a variable.
const SERVERS: &[(&str, &[&str])] = &[
    ("PostgreSQL", &["postgres", "postgresql", "pgsql", "postgis", "pgvector", "timescaledb"]),
    ("MySQL", &["mysql", "mysql2", "mariadb"]),
    ("SQL Server", &["mssql", "sqlserver"]),
    ("MongoDB", &["mongo", "mongodb"]),
    ("Redis", &["redis", "rediss", "valkey"]),
    ("Memcached", &["memcached"]),
    ("RabbitMQ", &["rabbitmq", "amqp"]),
    ("Kafka", &["kafka", "redpanda"]),
    ("Elasticsearch", &["elasticsearch", "opensearch"]),
    ("ClickHouse", &["clickhouse"]),
    ("MinIO", &["minio"]),
];
const ENV_EXAMPLES: &[&str] = &[
    ".env.example", ".env.sample", ".env.template", ".env.dist", ".env.test", ".env.testing",
    "example.env",
];

pub(crate) struct Service {
    pub(crate) name: &'static str,
    /// The folder of the file that names it.
    pub(crate) folder: PathBuf,
    pub(crate) place: Place,
}

pub(crate) fn services(repo: &Reader<'_>) -> Vec<Service> {
    let mut found = Vec::new();
    for path in repo.files_under(repo.top()) {
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
        let is_compose = name.trim_start_matches("docker-").starts_with("compose.")
            && (name.ends_with(".yml") || name.ends_with(".yaml"));
        let mentions = match name {
            _ if is_compose => images(repo, path),
            _ if ENV_EXAMPLES.contains(&name) => connections(repo, path),
            _ => continue,
        };
        let service = |place: Place| {
            Some(Service { name: server_in(place.text())?, folder: repo.top().join(folder), place })
        };
        found.extend(mentions.into_iter().filter_map(service));
    }
    found
}

fn images(repo: &Reader<'_>, path: &str) -> Vec<Place> {
    let Some(compose) = repo.parsed::<Data>(&repo.top().join(path)) else { return Vec::new() };
    let services = compose.get("services").entries().iter();
    services.filter_map(|(_, service)| Some(service.get("image").text()?.place())).collect()
}

/// The scheme of each URL, and each value that chooses a driver. Examples list the hosts of servers
/// that they do not use, so a variable's name says nothing.
fn connections(repo: &Reader<'_>, path: &str) -> Vec<Place> {
    let Some(file) = repo.read(&repo.top().join(path)) else { return Vec::new() };
    let connection = |(line, span): (&str, Span)| {
        let (name, value) = line.split_once('=').filter(|_| !line.trim_start().starts_with('#'))?;
        let is_driver = ["CONNECTION", "DRIVER", "ENGINE", "DIALECT"]
            .iter()
            .any(|it| name.trim_end().ends_with(it));
        let length = value.find("://").or(is_driver.then_some(value.len()))?;
        let start = span.end - value.len();
        Some(file.place(Span::new(start, start + length)))
    };
    file.lines().filter_map(connection).collect()
}

fn server_in(text: &str) -> Option<&'static str> {
    // A dashboard or an exporter is named after the server that it watches.
    let name = text
        .split(':')
        .next()?
        .rsplit('/')
        .find(|it| *it != "server")?
        .trim_matches(['"', '\'', ' ']);
    let word = name.split('+').next()?.trim_end_matches("-server").trim_start_matches("cp-");
    SERVERS.iter().find(|(_, words)| words.contains(&word)).map(|(server, _)| *server)
}

package dev.lifeboat.it.interchange;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.Loopback;
import dev.lifeboat.it.fixture.Running;
import dev.lifeboat.it.fixture.Scratch;
import dev.lifeboat.it.fixture.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A private ClickHouse server on loopback. */
final class ClickHouse implements AutoCloseable {
    private final int port = Loopback.freePort();
    private final Path folder = Scratch.folder();
    private final Running process;

    ClickHouse() throws IOException {
        Path config = Files.writeString(folder.resolve("config.xml"), """
                <yandex>
                  <logger><level>warning</level><console>1</console></logger>
                  <listen_host>%s</listen_host>
                  <tcp_port>%d</tcp_port>
                  <path>%s/data/</path>
                  <mark_cache_size>5368709120</mark_cache_size>
                  <users_config>config.xml</users_config>
                  <profiles><default/></profiles>
                  <quotas><default/></quotas>
                  <users><default><password/><networks><ip>%1$s</ip></networks><profile>default</profile><quota>default</quota></default></users>
                </yandex>
                """.formatted(Loopback.HOST, port, folder));
        process = Command.of(Tools.program("clickhouse-server"), "--config-file=" + config)
                .in(folder)
                .start()
                .until(() -> client("--query", "SELECT 1").run().exitCode() == 0);
    }

    Command client(Object... parts) {
        return Command.of(Tools.program("clickhouse-client"), "--host", Loopback.HOST, "--port", port)
                .with(parts);
    }

    /** Creates and fills the tables of a CSV export, as the manual says to. */
    void load(Path export) throws IOException {
        client("--multiquery").stdin(export.resolve("clickhouse.sql")).succeed();
        for (JsonNode table :
                new ObjectMapper().readTree(export.resolve("tables.json").toFile())) {
            String name = "`%s`.`%s`"
                    .formatted(
                            table.get("schema").asText(),
                            table.get("table").asText().replace("`", "\\`"));
            if (table.get("rows").asLong() > 0) {
                client("--query", "INSERT INTO " + name + " FORMAT CSVWithNames")
                        .stdin(export.resolve(table.get("file").asText()))
                        .succeed();
            }
        }
    }

    List<List<String>> rows(String queries) {
        return client("--multiquery")
                .stdin(queries.getBytes(UTF_8))
                .succeed()
                .stdout()
                .lines()
                .map(line -> List.of(line.split("\t", -1)))
                .toList();
    }

    @Override
    public void close() {
        process.close();
    }
}

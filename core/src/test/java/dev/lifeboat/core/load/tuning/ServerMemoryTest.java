package dev.lifeboat.core.load.tuning;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.core.job.Units;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ServerMemoryTest {
    @TempDir
    Path root;

    @BeforeEach
    void aHostWithEightGibibytesFree() throws IOException {
        write("proc/sys/kernel/hostname", "db1\n");
        write("proc/meminfo", "MemTotal: 16777216 kB\nMemAvailable:    8388608 kB\n");
        write("proc/7/comm", "mysqld\n");
        write("proc/7/cgroup", "0::/pods/db\n");
        write("sys/fs/cgroup/pods/db/memory.max", "max\n");
    }

    @Test
    void withoutALimitTheHostsFreeMemoryCounts() throws IOException {
        assertThat(new ServerMemory(root).spareOn("db1")).isEqualTo(8 * Units.GIB);
    }

    @Test
    void aLimitOnAGroupAboveCountsLessWhatIsUsed() throws IOException {
        write("sys/fs/cgroup/pods/memory.max", "1000\n");
        write("sys/fs/cgroup/pods/memory.stat", "anon_thp 1\nanon 400\nfile 500\n");
        assertThat(new ServerMemory(root).spareOn("db1")).isEqualTo(600);
    }

    @Test
    void readsTheFirstVersionOfCgroups() throws IOException {
        write("proc/7/cgroup", "4:cpu,memory:/db\n0::/\n");
        write("sys/fs/cgroup/memory/db/memory.limit_in_bytes", "900\n");
        write("sys/fs/cgroup/memory/db/memory.stat", "total_rss 100\n");
        assertThat(new ServerMemory(root).spareOn("db1")).isEqualTo(800);
    }

    @Test
    void isUnknownBehindATunnelAndWhereTheGroupOrProcessIsHidden() throws IOException {
        assertThat(new ServerMemory(root).spareOn("elsewhere")).isZero();
        write("proc/7/cgroup", "0::/../sibling\n");
        assertThat(new ServerMemory(root).spareOn("db1")).isZero();
        write("proc/7/comm", "sshd\n");
        assertThat(new ServerMemory(root).spareOn("db1")).isZero();
    }

    private void write(String path, String text) throws IOException {
        Files.createDirectories(root.resolve(path).getParent());
        Files.writeString(root.resolve(path), text);
    }
}

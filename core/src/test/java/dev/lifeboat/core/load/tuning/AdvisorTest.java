package dev.lifeboat.core.load.tuning;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.server.ServerVersion;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.junit.jupiter.api.Test;

class AdvisorTest {
    private static final Variables DEFAULTS = new Variables(Map.of(
            "unique_checks", "ON",
            "innodb_buffer_pool_size", "134217728",
            "innodb_buffer_pool_chunk_size", "134217728",
            "innodb_buffer_pool_instances", "2",
            "innodb_flush_log_at_trx_commit", "0",
            "innodb_redo_log", "ON"));
    private static final Advisor MYSQL = new Advisor(DEFAULTS, ServerVersion.parse("8.4.2"));

    @Test
    void thePoolGrowsOnlyWithinHalfOfKnownMemoryAndInWholeChunks() {
        assertThat(MYSQL.exclusive(TuningLevel.AUTO, 10 * Units.GIB, false, 0, 0))
                .isEmpty();
        assertThat(MYSQL.exclusive(TuningLevel.AUTO, Units.MIB, false, 64 * Units.GIB, 0))
                .isEmpty();
        assertThat(MYSQL.exclusive(TuningLevel.AUTO, 10 * Units.GIB, false, 1400L * Units.MIB, 0))
                .extracting(SettingChange::tuned)
                .containsExactly(Long.toString(512L * Units.MIB));
    }

    @Test
    void onlyMaxTurnsTheRedoLogOff() {
        assertThat(MYSQL.exclusive(TuningLevel.MAX, 1, false, 0, 0))
                .extracting(SettingChange::name)
                .containsExactly("innodb_redo_log");
    }

    @Test
    void uniqueChecksStayOn() {
        assertThat(MYSQL.session(TuningLevel.SESSION, true, 4)).isEmpty();
    }

    @Test
    void aJournalThatWasTamperedWithRunsNothing() {
        assertThatThrownBy(() -> SettingsJournal.assignment("local_infile", "0, GLOBAL read_only = 1"))
                .isInstanceOf(Failure.class);
    }

    @Test
    void theRedoLogFitsTheDisk() {
        Advisor advisor = new Advisor(
                new Variables(Map.of("innodb_redo_log_capacity", "104857600")), ServerVersion.parse("8.4.2"));
        BiFunction<Long, Long, List<Long>> redo =
                (bytes, disk) -> advisor.exclusive(TuningLevel.AUTO, bytes, false, 0, disk).stream()
                        .map(change -> Long.parseLong(change.tuned()) / Units.MIB)
                        .toList();

        assertThat(redo.apply(0L, 700L * Units.MIB)).isEmpty();
        assertThat(redo.apply(10 * Units.GIB, 700L * Units.MIB)).isEmpty();
        assertThat(redo.apply(100L * Units.MIB, 700L * Units.MIB)).containsExactly(128L);
        assertThat(redo.apply(10 * Units.GIB, 100 * Units.GIB)).containsExactly(4096L);
        assertThat(redo.apply(0L, 0L)).isEmpty();
        assertThat(redo.apply(4 * Units.GIB, 0L)).containsExactly(1024L);
        assertThat(advisor.exclusive(TuningLevel.AUTO, 10 * Units.GIB, true, 0, 100 * Units.GIB))
                .as("for rows in the order of their key")
                .isEmpty();
    }
}

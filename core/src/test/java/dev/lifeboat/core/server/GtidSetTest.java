package dev.lifeboat.core.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class GtidSetTest {
    private static final String ID = "3e11fa47-71ca-11e1-9e33-c80aa9429562";

    private static Gtid gtid(String text) {
        return Gtid.parse(text).orElseThrow();
    }

    @Test
    void aTagAppliesToTheRangesAfterIt() {
        GtidSet executed = GtidSet.parse(
                "aaaaaaaa-71ca-11e1-9e33-c80aa9429562:1-99,\n" + ID.toUpperCase(Locale.ROOT) + ":1-5:9:tag:7");

        assertThat(Stream.of(":5", ":6", ":7", ":9", ":tag:7", ":tag:1")
                        .filter(end -> executed.contains(gtid(ID + end))))
                .containsExactly(":5", ":9", ":tag:7");
        assertThat(GtidSet.parse(executed.toString())).isEqualTo(executed);
    }

    @Test
    void aMariaDbPositionHoldsWhatCameEarlierInItsDomain() {
        GtidSet position = GtidSet.parse("0-2-7,11-1-3");

        assertThat(Stream.of("0-1-7", "0-2-8", "1-1-3", "11-1-3").filter(text -> position.contains(gtid(text))))
                .containsExactly("0-1-7", "11-1-3");
        assertThat(GtidSet.parse("0-1-5,0-2-9").contains(gtid("0-1-6"))).isFalse();
        assertThat(GtidSet.parse("0-1-5,0-2-9,1-1-2").position()).isEqualTo("0-2-9,1-1-2");
        assertThat(GtidSet.parse("0-1-5,0-2-9").lackingIn(position).describe()).isEqualTo("0-2-8 to 0-2-9");
    }

    @Test
    void joinsAndSplitsRanges() {
        GtidSet set = GtidSet.of(Stream.of(1, 3, 2, 2, 7, 6)
                .map(number -> gtid(ID + ":" + number))
                .toList());

        assertThat(set).hasToString(ID + ":1-3:6-7");
        assertThat(set.minus(GtidSet.parse(ID + ":2-6"))).hasToString(ID + ":1:7");
        assertThat(set.common(GtidSet.parse(ID + ":2-6"))).hasToString(ID + ":2-3:6");
    }

    @Test
    void otherTextIsNoSet() {
        assertThat(Stream.of("Log: binlog.000001", "Pos: 4", "GTID:" + ID + ":1", "2026-03-01 10:00:00", "a = 1"))
                .allMatch(text -> GtidSet.tryParse(text).isEmpty());
    }
}

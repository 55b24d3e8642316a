package dev.lifeboat.core.repository;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Base64;
import java.util.BitSet;
import java.util.Collection;

/**
 * A set, reduced to one bit for each member. Many members share each bit, so it shows how far two sets overlap and not
 * what is in them.
 */
public record Sketch(@JsonValue String base64) {
    public static final Sketch EMPTY = new Sketch("");

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    public Sketch {
        base64 = Base64.getEncoder().encodeToString(Base64.getDecoder().decode(base64));
    }

    public static Sketch of(Collection<String> members, int bits) {
        BitSet set = new BitSet(bits);
        for (String member : members) {
            set.set(Integer.parseInt(Layout.sha256(member.getBytes(UTF_8)).substring(0, 6), 16) % bits);
        }
        return new Sketch(Base64.getEncoder().encodeToString(set.toByteArray()));
    }

    /** How much of this set is in the other too, from 0 to 1. All of an empty set is. */
    double shareIn(Sketch other) {
        BitSet own = bits();
        BitSet common = other.bits();
        common.and(own);
        return own.isEmpty() ? 1 : (double) common.cardinality() / own.cardinality();
    }

    private BitSet bits() {
        return BitSet.valueOf(Base64.getDecoder().decode(base64));
    }
}

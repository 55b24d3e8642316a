package dev.lifeboat.core.repository;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Base64;
import java.util.BitSet;
import java.util.Collection;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.zip.CRC32;

/**
 * A set, reduced to its size and a SimHash. Every member has a say in every bit, so two sketches show how far their sets
 * overlap, and next to nothing about any one member.
 *
 * @param bits how many of the hash's bits are kept
 */
public record Sketch(int members, int bits, String base64) {
    /** Of a set that could not be read. */
    public static final Sketch UNKNOWN = new Sketch(-1, 0, "");

    private static final int MOST_BITS = 512;

    /** With fewer, sets that have nothing in common would too often agree by chance. */
    private static final int LEAST_BITS = 16;

    public Sketch {
        base64 = Base64.getEncoder().encodeToString(Base64.getDecoder().decode(base64));
    }

    public static Sketch of(Collection<String> members) {
        int[] votes = new int[MOST_BITS];
        Set<String> distinct = Set.copyOf(members);
        for (String member : distinct) {
            CRC32 checksum = new CRC32();
            checksum.update(member.getBytes(UTF_8));
            long state = checksum.getValue() << 32;
            for (int bit = 0; bit < MOST_BITS; bit += Long.BYTES) {
                long random = splitMix(state + bit);
                for (int i = 0; i < Long.BYTES; i++) {
                    votes[bit + i] += 2 * (byte) (random >> (8 * i)) + 1;
                }
            }
        }
        BitSet hash = new BitSet();
        IntStream.range(0, MOST_BITS).filter(bit -> votes[bit] > 0).forEach(hash::set);
        return of(distinct.size(), MOST_BITS, hash);
    }

    /** With no more than a bit for each member, which is too little to confirm a guess at one. */
    Sketch discreet() {
        int kept = members < LEAST_BITS ? 0 : Math.min(bits, members);
        return of(members, kept, hash().get(0, kept));
    }

    /** About how much of this set is in the other too, from 0 to 1. Empty where the sketches cannot tell. */
    OptionalDouble shareIn(Sketch other) {
        int common = Math.min(bits, other.bits);
        if (members <= 0 || other.members < 0) {
            return OptionalDouble.empty();
        }
        if (other.members == 0) {
            return OptionalDouble.of(0);
        }
        if (common < LEAST_BITS) {
            return OptionalDouble.empty();
        }
        BitSet differing = hash();
        differing.xor(other.hash());
        // The share of differing bits is the angle between the two sets, seen as vectors.
        double cosine = Math.cos(Math.PI * differing.get(0, common).cardinality() / common);
        return OptionalDouble.of(Math.min(1, Math.max(0, cosine * Math.sqrt((double) other.members / members))));
    }

    /** Whether the sketches show both sets to be the same. */
    boolean isSameAs(Sketch other) {
        return members == other.members && shareIn(other).orElse(0) == 1;
    }

    private static Sketch of(int members, int bits, BitSet hash) {
        return new Sketch(members, bits, Base64.getEncoder().encodeToString(hash.toByteArray()));
    }

    private BitSet hash() {
        return BitSet.valueOf(Base64.getDecoder().decode(base64));
    }

    /** Stored sketches depend on it, and no generator of the JDK both is this quick and promises never to change. */
    private static long splitMix(long seed) {
        long z = seed * 0x9E3779B97F4A7C15L;
        z = (z ^ (z >>> 30)) * 0xBF58476D1CE4E5B9L;
        z = (z ^ (z >>> 27)) * 0x94D049BB133111EBL;
        return z ^ (z >>> 31);
    }
}

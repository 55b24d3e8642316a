package dev.lifeboat.core.rows;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.lifeboat.core.job.Units;
import java.util.HexFormat;
import java.util.Map;
import java.util.TreeMap;
import net.jpountz.xxhash.StreamingXXHash64;
import net.jpountz.xxhash.XXHash64;
import net.jpountz.xxhash.XXHashFactory;

/**
 * Identifies a set of rows, whatever their order and however they are cut into chunks.
 *
 * @param sum the rows' hashes added up modulo 2^64; unlike XOR, a sum does not let two equal rows cancel
 */
public record RowDigest(long rows, long sum) {
    public static final RowDigest EMPTY = new RowDigest(0, 0);

    private static final XXHash64 XXH64 = XXHashFactory.fastestJavaInstance().hash64();

    /** The digest of stored rows, each of which ends in a line feed. */
    public static RowDigest of(byte[] text, int offset, int length) {
        long rows = 0;
        long sum = 0;
        int start = offset;
        for (int i = offset; i < offset + length; i++) {
            if (text[i] == '\n') {
                rows++;
                sum += hash(text, start, i - start);
                start = i + 1;
            }
        }
        return new RowDigest(rows, sum);
    }

    /** The hash of one stored row without its line feed. */
    static long hash(byte[] text, int offset, int length) {
        return XXH64.hash(text, offset, length, 0);
    }

    /** Gives the same for a row that comes in parts. */
    static StreamingXXHash64 hashInParts() {
        return XXHashFactory.fastestJavaInstance().newStreamingHash64(0);
    }

    @JsonCreator
    static RowDigest fromJson(@JsonProperty("rows") long rows, @JsonProperty("sum") String sum) {
        return new RowDigest(rows, HexFormat.fromHexDigitsToLong(sum));
    }

    public RowDigest plus(RowDigest other) {
        return new RowDigest(rows + other.rows, sum + other.sum);
    }

    /** In hexadecimal, because many JSON readers round a 64-bit number. */
    @JsonValue
    Map<String, Object> toJson() {
        return new TreeMap<>(Map.of("rows", rows, "sum", HexFormat.of().toHexDigits(sum)));
    }

    @Override
    public String toString() {
        return Units.count(rows, "row") + " with digest " + HexFormat.of().toHexDigits(sum);
    }
}

package dev.lifeboat.core.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import com.google.common.primitives.Bytes;
import java.util.Arrays;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/**
 * A statement as exact bytes. It need not be valid in any one character set: a default may be binary, and stored code
 * is in the character set of the client that created it.
 */
public final class RawSql {
    private static final String BASE64 = "base64:";

    private final byte[] bytes;

    private RawSql(byte[] bytes) {
        this.bytes = bytes;
    }

    public static RawSql of(byte[] bytes) {
        return new RawSql(bytes.clone());
    }

    public static RawSql of(String text) {
        return new RawSql(text.getBytes(UTF_8));
    }

    @JsonCreator
    static RawSql fromJson(String json) {
        return json.startsWith(BASE64)
                ? new RawSql(Base64.getDecoder().decode(json.substring(BASE64.length())))
                : of(json);
    }

    public byte[] bytes() {
        return bytes.clone();
    }

    /** For a script, with a delimiter that it does not contain. */
    public byte[] delimited() {
        String delimiter = ";;";
        for (String body = toString(); body.contains(delimiter); ) {
            delimiter += ";";
        }
        return Bytes.concat(
                ("DELIMITER " + delimiter + "\n").getBytes(UTF_8),
                bytes,
                ("\n" + delimiter + "\nDELIMITER ;\n").getBytes(UTF_8));
    }

    @JsonValue
    String toJson() {
        String text = toString();
        boolean readable = !text.startsWith(BASE64) && Arrays.equals(text.getBytes(UTF_8), bytes);
        return readable ? text : BASE64 + Base64.getEncoder().encodeToString(bytes);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof RawSql sql && Arrays.equals(bytes, sql.bytes);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(bytes);
    }

    /** For people only: bytes that are not UTF-8 are replaced. */
    @Override
    public String toString() {
        return new String(bytes, UTF_8);
    }
}

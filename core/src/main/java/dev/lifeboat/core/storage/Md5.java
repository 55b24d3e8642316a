package dev.lifeboat.core.storage;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Locale;
import java.util.regex.Pattern;

/** An MD5 digest, held as 32 lower-case hexadecimal digits. */
public record Md5(String hex) {
    private static final Pattern DIGITS = Pattern.compile("[0-9a-fA-F]{32}");

    public Md5 {
        if (!DIGITS.matcher(hex).matches()) {
            throw new IllegalArgumentException("Not an MD5 digest: " + hex);
        }
        hex = hex.toLowerCase(Locale.ROOT);
    }

    public static Md5 of(byte[] bytes) {
        return of(Payload.of(bytes));
    }

    public static Md5 of(Payload bytes) {
        MessageDigest digest = newDigest();
        try {
            bytes.writeTo(new DigestOutputStream(OutputStream.nullOutputStream(), digest));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return finish(digest);
    }

    public static MessageDigest newDigest() {
        try {
            return MessageDigest.getInstance("MD5");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every Java runtime has MD5", e);
        }
    }

    /** The digest of all that {@code digest} has been fed. */
    public static Md5 finish(MessageDigest digest) {
        return new Md5(HexFormat.of().formatHex(digest.digest()));
    }

    /** The spelling of the {@code Content-MD5} header. */
    public String base64() {
        return Base64.getEncoder().encodeToString(HexFormat.of().parseHex(hex));
    }

    @Override
    public String toString() {
        return hex;
    }
}

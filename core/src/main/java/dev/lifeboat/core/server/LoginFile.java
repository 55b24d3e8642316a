package dev.lifeboat.core.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lifeboat.core.job.Failure;
import java.io.ByteArrayOutputStream;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import javax.crypto.Cipher;
import javax.crypto.spec.SecretKeySpec;

/** What {@code mysql_config_editor} writes: an option file whose lines are obscured with a key stored beside them. */
final class LoginFile {
    private static final int UNUSED_BYTES = 4;
    private static final int STORED_KEY_BYTES = 20;

    private LoginFile() {}

    @SuppressWarnings("InsecureCryptoUsage") // The vendor's format.
    static String decrypt(Path file, byte[] contents) {
        if (contents.length == 0) {
            return "";
        }
        try {
            ByteBuffer in =
                    ByteBuffer.wrap(contents).order(ByteOrder.LITTLE_ENDIAN).position(UNUSED_BYTES);
            byte[] key = new byte[16];
            for (int i = 0; i < STORED_KEY_BYTES; i++) {
                key[i % key.length] ^= in.get();
            }
            Cipher cipher = Cipher.getInstance("AES/ECB/PKCS5Padding");
            cipher.init(Cipher.DECRYPT_MODE, new SecretKeySpec(key, "AES"));
            ByteArrayOutputStream text = new ByteArrayOutputStream();
            while (in.hasRemaining()) {
                int length = in.getInt();
                text.writeBytes(cipher.doFinal(contents, in.position(), length));
                in.position(in.position() + length);
            }
            return text.toString(UTF_8);
        } catch (GeneralSecurityException | BufferUnderflowException | IllegalArgumentException e) {
            throw Failure.usage(
                            "The login file %s is damaged.".formatted(file), "Write it again with mysql_config_editor.")
                    .because(e);
        }
    }
}

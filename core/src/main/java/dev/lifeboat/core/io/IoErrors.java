package dev.lifeboat.core.io;

import java.io.EOFException;
import java.net.UnknownHostException;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.util.Objects;

/** Words for errors of files. Java's commonest ones give only the path, and say the rest through their class. */
public final class IoErrors {
    private IoErrors() {}

    /** For a sentence that names the file or its folder already. */
    public static String reason(Exception error) {
        if (error instanceof NoSuchFileException) {
            return "no such file or folder";
        }
        if (error instanceof AccessDeniedException) {
            return "permission denied";
        }
        if (error instanceof FileAlreadyExistsException taken) {
            return taken.getFile() + " is in the way";
        }
        if (error instanceof NotDirectoryException file) {
            return file.getFile() + " is not a folder";
        }
        if (error instanceof DirectoryNotEmptyException folder) {
            return folder.getFile() + " is not empty";
        }
        String words = error instanceof FileSystemException other ? other.getReason() : error.getMessage();
        return Objects.requireNonNullElse(words, error.toString());
    }

    /** The innermost message: drivers wrap it in paragraphs that say nothing. */
    public static String innermost(Throwable thrown) {
        Throwable root = thrown;
        while (root.getCause() != null) {
            root = root.getCause();
        }
        if (root instanceof EOFException) {
            return "the other end closed it";
        }
        if (root instanceof UnknownHostException) {
            return "no such host";
        }
        String message = root.getMessage();
        return message == null
                ? root.getClass().getSimpleName()
                : message.strip().replaceFirst("\\.$", "");
    }
}

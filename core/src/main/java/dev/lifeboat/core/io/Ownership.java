package dev.lifeboat.core.io;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.util.Comparator;
import java.util.stream.Stream;

/** What root writes into a data directory that was made for the server's user, that user could not open. */
public final class Ownership {
    private Ownership() {}

    /** Gives all of {@code tree} to the owner of {@code datadir}, if we are root. No link inside it is followed. */
    public static void handOver(Path tree, Path datadir) throws IOException {
        if (!isRoot()) {
            return;
        }
        PosixFileAttributes wanted = Files.readAttributes(datadir, PosixFileAttributes.class);
        try (Stream<Path> files = Files.walk(tree.toRealPath())) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                PosixFileAttributeView view =
                        Files.getFileAttributeView(file, PosixFileAttributeView.class, LinkOption.NOFOLLOW_LINKS);
                if (!view.getOwner().equals(wanted.owner())) {
                    view.setOwner(wanted.owner());
                    view.setGroup(wanted.group());
                }
            }
        }
    }

    public static boolean isRoot() {
        return System.getProperty("user.name").equals("root");
    }
}

package dev.lifeboat.core.source.input;

import java.util.List;
import java.util.Optional;

/** The files that belong to a dump, or lie beside it. Nothing outside can be reached through it. */
interface Folder {
    /** The files directly in it, by name. */
    List<DumpFile> files();

    /** The names of the folders directly in it. */
    List<String> folders();

    /** The file at a path that is relative and has no {@code .} or {@code ..} parts. */
    Optional<DumpFile> find(String path);
}

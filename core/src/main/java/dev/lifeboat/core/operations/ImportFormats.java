package dev.lifeboat.core.operations;

import dev.lifeboat.core.interchange.Format;
import dev.lifeboat.core.interchange.csv.CsvFormat;
import dev.lifeboat.core.interchange.csv.CsvOptions;
import dev.lifeboat.core.interchange.folder.MydumperFormat;
import dev.lifeboat.core.interchange.folder.ShellFormat;
import dev.lifeboat.core.interchange.folder.TabFormat;
import java.util.List;

/** The formats that an import knows besides SQL scripts. */
final class ImportFormats {
    private ImportFormats() {}

    /** In the order in which they are tried. */
    static List<Format> all(CsvOptions options) {
        return List.of(new ShellFormat(), new MydumperFormat(), new TabFormat(options), new CsvFormat(options));
    }
}

package dev.lifeboat.gui.common;

import org.kordamp.ikonli.feather.Feather;

/** The parts of the app, in the order of the sidebar. */
public enum Section {
    HOME("Home", Feather.HOME),
    TIMELINE("What happened?", Feather.ACTIVITY),
    BACKUPS("Backups", Feather.ARCHIVE),
    IMPORT("Import", Feather.UPLOAD),
    HISTORY("History", Feather.CLOCK),
    CONNECTIONS("Connections", Feather.SERVER);

    private final String title;
    private final Feather icon;

    Section(String title, Feather icon) {
        this.title = title;
        this.icon = icon;
    }

    public String title() {
        return title;
    }

    public Feather icon() {
        return icon;
    }
}

package dev.lifeboat.gui.connections;

import dev.lifeboat.gui.common.Background;
import dev.lifeboat.gui.common.Navigator;

/** What the window gives to every page. */
public record Workspace(Navigator navigator, Background background, Connections connections) {}

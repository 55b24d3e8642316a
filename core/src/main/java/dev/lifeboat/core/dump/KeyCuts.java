package dev.lifeboat.core.dump;

import dev.lifeboat.core.catalog.ObjectName;
import java.util.List;

/**
 * Where a table was cut into ranges. The next backup cuts it there again, so that an unchanged range gives the same chunks.
 *
 * @param key the definition of the key, under which alone the boundaries are in order
 * @param boundaries the values of the key's parts in hexadecimal, and never SQL: they come back from the repository
 * @param lastRows how many rows followed the last boundary
 */
public record KeyCuts(ObjectName table, String key, List<List<String>> boundaries, long lastRows) {}

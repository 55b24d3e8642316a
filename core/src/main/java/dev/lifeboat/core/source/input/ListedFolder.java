package dev.lifeboat.core.source.input;

import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/** The files of an archive, without the folders that wrap all of them. */
final class ListedFolder implements Folder {
    private final NavigableMap<String, DumpFile> files = new TreeMap<>();

    ListedFolder(List<DumpFile> members) {
        List<String> paths = members.stream()
                .map(member -> member.name().replace('\\', '/').replaceFirst("^(\\.?/)+", ""))
                .toList();
        int wrapping = paths.stream()
                .map(path -> path.substring(0, path.lastIndexOf('/') + 1))
                .reduce(ListedFolder::commonFolder)
                .orElse("")
                .length();
        for (int i = 0; i < members.size(); i++) {
            String name = paths.get(i).substring(wrapping);
            files.put(name, members.get(i).named(name));
        }
    }

    @Override
    public List<DumpFile> files() {
        return files.values().stream()
                .filter(file -> !file.name().contains("/"))
                .toList();
    }

    @Override
    public List<String> folders() {
        return files.keySet().stream()
                .filter(name -> name.contains("/"))
                .map(name -> name.substring(0, name.indexOf('/')))
                .distinct()
                .toList();
    }

    @Override
    public Optional<DumpFile> find(String path) {
        return Optional.ofNullable(files.get(path));
    }

    private static String commonFolder(String first, String second) {
        String common = first;
        while (!second.startsWith(common)) {
            common = common.substring(0, common.lastIndexOf('/', common.length() - 2) + 1);
        }
        return common;
    }
}

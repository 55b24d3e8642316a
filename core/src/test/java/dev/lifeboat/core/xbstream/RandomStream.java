package dev.lifeboat.core.xbstream;

import dev.lifeboat.core.xbstream.Frame.Extent;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;

/** A valid stream of every frame type, made from a seed, and the files that it should extract to. */
public final class RandomStream {
    public final Map<String, byte[]> files = new TreeMap<>();

    /** The positions at which a cut would leave no file open. */
    final Set<Integer> quietPoints = new HashSet<>();

    private final Random random;
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    private final FrameWriter frames = new FrameWriter(bytes);
    private final Map<String, Integer> open = new TreeMap<>();

    public RandomStream(long seed) {
        random = new Random(seed);
        for (int step = 0; step < 40; step++) {
            step(anyPath());
            if (open.isEmpty()) {
                quietPoints.add(bytes.size());
            }
        }
        List.copyOf(open.keySet()).forEach(this::end);
    }

    public byte[] bytes() {
        return bytes.toByteArray();
    }

    private void step(String path) {
        int choice = random.nextInt(6);
        if (open.containsKey(path) || !files.containsKey(path)) {
            files.putIfAbsent(path, new byte[0]);
            open.putIfAbsent(path, 0);
            switch (choice) {
                case 0 -> sparse(path);
                case 1 -> seek(path);
                case 2, 3 -> end(path);
                default -> frames.data(path, open.get(path), write(path, noise()));
            }
        } else if (choice == 0) {
            frames.delete(path);
            files.remove(path);
        } else if (choice == 1) {
            files.put(path, new byte[0]);
            open.put(path, 0);
            frames.rewrite(path, write(path, noise()));
        } else {
            String target = anyPath();
            if (!open.containsKey(target)) {
                frames.rename(path, target);
                files.put(target, files.remove(path));
            }
        }
    }

    private void sparse(String path) {
        int offset = open.get(path);
        List<Extent> extents = new ArrayList<>();
        ByteArrayOutputStream payload = new ByteArrayOutputStream();
        for (int count = 1 + random.nextInt(3); count > 0; count--) {
            int skip = random.nextInt(50);
            byte[] piece = random.nextBoolean() ? noise() : new byte[0];
            open.merge(path, skip, Integer::sum);
            payload.writeBytes(write(path, piece));
            extents.add(new Extent(skip, piece.length));
        }
        frames.sparse(path, offset, extents, payload.toByteArray());
    }

    private void seek(String path) {
        open.put(path, random.nextInt(files.get(path).length + 1));
        frames.seek(path, open.get(path));
    }

    private void end(String path) {
        frames.end(path);
        open.remove(path);
    }

    private byte[] write(String path, byte[] piece) {
        int position = open.get(path);
        byte[] file = Arrays.copyOf(files.get(path), Math.max(files.get(path).length, position + piece.length));
        System.arraycopy(piece, 0, file, position, piece.length);
        files.put(path, file);
        open.put(path, position + piece.length);
        return piece;
    }

    private byte[] noise() {
        byte[] noise = new byte[1 + random.nextInt(400)];
        random.nextBytes(noise);
        return noise;
    }

    private String anyPath() {
        return List.of("a", "db/b", "db/é c", "deep/er/d", "e..f").get(random.nextInt(5));
    }
}

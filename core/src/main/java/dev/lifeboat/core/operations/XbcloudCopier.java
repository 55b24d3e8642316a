package dev.lifeboat.core.operations;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.physical.XbcloudBackups;
import dev.lifeboat.core.physical.XbcloudManifest;
import dev.lifeboat.core.repository.BackupCopy;
import dev.lifeboat.core.repository.BackupEntry.State;
import dev.lifeboat.core.repository.Lineage;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.ObjectCopier;
import dev.lifeboat.core.repository.Proofs;
import dev.lifeboat.core.storage.ObjectInfo;
import dev.lifeboat.core.transfer.Transfer;
import dev.lifeboat.core.xbstream.xbcloud.XbcloudBackup;
import dev.lifeboat.core.xbstream.xbcloud.XbcloudWriter;
import java.util.List;

/** Copies a backup in xbcloud's layout as it is, checking every frame. An interrupted copy starts again. */
record XbcloudCopier(XbcloudBackups source, XbcloudBackups target, Manifest backup, boolean readBack, Job job)
        implements BackupCopy {
    @Override
    public boolean isThere() {
        if (target.stillThere(backup).isPresent()) {
            return true;
        }
        boolean complete = XbcloudBackup.find(storage(), backup.name())
                .map(target::entry)
                .filter(entry -> entry.state() == State.COMPLETE)
                .isPresent();
        if (complete || (!objectsInTarget().isEmpty() && !wasBegun())) {
            throw Failure.refused(
                    Subject.STORAGE,
                    "Something else has the name %s in %s."
                            .formatted(backup.name(), storage().location()),
                    "Copy to another prefix, or free the name there.");
        }
        return false;
    }

    @Override
    public ObjectCopier.Tally copy() {
        boolean there = isThere();
        if (!there) {
            send(source.hold(backup));
        }
        XbcloudBackup copy = target.stillThere(backup).orElseThrow(() -> damaged("It differs from the original."));
        if (readBack) {
            job.phase("Reading back backup " + backup.name(), backup.storedBytes());
            for (XbcloudBackup.Fault fault : copy.verify(object -> job.advance(object.size()))) {
                throw damaged(fault.problem());
            }
        }
        Proofs.copy(source.repository(), target.repository(), backup);
        return there
                ? new ObjectCopier.Tally(0, 0, backup.objects())
                : new ObjectCopier.Tally(backup.objects(), backup.storedBytes(), 0);
    }

    private void send(XbcloudBackup original) {
        if (backup.isIncrement()) {
            Lineage lineage = new Lineage(target.addTo(List.of(), null));
            lineage.requireIntact(backup);
            lineage.parent(backup).ifPresent(target::hold);
        }
        if (wasBegun()) {
            XbcloudBackup.delete(storage(), backup.name(), objectsInTarget(), List.of(), job);
        } else {
            target.repository()
                    .events()
                    .append(
                            backup,
                            XbcloudManifest.COPIED,
                            new XbcloudManifest.Times(backup.started(), backup.finished()));
        }
        job.phase("Copying backup " + backup.name(), backup.storedBytes());
        new XbcloudWriter(storage(), backup.name(), object -> job.advance(object.size()), job).copy(original);
    }

    private boolean wasBegun() {
        return !target.repository()
                .events()
                .list(backup, XbcloudManifest.COPIED)
                .isEmpty();
    }

    private List<ObjectInfo> objectsInTarget() {
        return storage().list(backup.name() + "/");
    }

    private Transfer storage() {
        return target.repository().transfer();
    }

    private Failure damaged(String problem) {
        return Failure.damaged(
                Subject.STORAGE,
                "The copy of %s is damaged. %s".formatted(backup.name(), problem),
                "Remove it from %s, and copy again.".formatted(storage().location()));
    }
}

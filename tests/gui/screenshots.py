"""Makes the manual's pictures. Run it under a display: python -m tests.gui.screenshots"""

import os
import tempfile
from pathlib import Path

from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog

from engine.examples import EXAMPLES
from gui.app import prepare
from resources import MANUAL
from tests.gui.driver import User


def lab_file(path):
    table = EXAMPLES[1].make()
    lines = ["Biopsies, March", "", "Sample;Radius (µm);Radius SE (µm);Texture;Texture SE;Diagnosis"]
    for row in range(15, 75):
        numbers = [
            part
            for each in table.numbers[:2]
            for part in (each.cells.mode[row], each.cells.high[row] - each.cells.mode[row])
        ]
        lines.append(
            ";".join(
                [
                    f"{row:04}",
                    *(f"{number:.2f}".replace(".", ",") for number in numbers),
                    table.classes[table.labels[row]],
                ]
            )
        )
    path.write_text("\n".join(lines), encoding="utf-8")
    return path


def main(folder):
    os.environ["PENUMBRA_HOME"] = str(folder)
    app = QApplication([])
    prepare(app)
    user = User(setattr)
    user.window.resize(1280, 680)

    def shoot(name, widget=user.window):
        QTest.qWait(300)
        user.settle()
        widget.grab().save(str(MANUAL / "images" / f"{name}.png"), quality=0)

    shoot("start")
    user.click("The paper's 24 flowers")
    shoot("overview")
    user.tab("Swarm")
    user.find("Iteration").setValue(25)
    shoot("swarm")
    user.menu("File > Examples > Tumours")
    shoot("decision")
    user.tab("Evaluate")
    user.click("Compare all")
    shoot("evaluate")
    user.menu("File > Examples > Find")
    shoot("suspects")
    user.menu("File > Examples > Screening")
    user.tab("Screening")
    shoot("pareto")
    user.menu("File > Open…", lab_file(folder / "biopsies.csv"))
    shoot("import", user.window.findChild(QDialog))
    user.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))

"""Makes the manual's pictures. Run it under a display: python -m tests.gui.screenshots"""

import os
import tempfile
from pathlib import Path

from PySide6.QtGui import QCursor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog

from engine.examples import EXAMPLES
from gui.app import prepare
from resources import MANUAL
from tests.gui.driver import User


def lab_file(path, rows):
    table = EXAMPLES[1].make()
    lines = ["Biopsies, March", "", "Sample;Radius (µm);Radius SE (µm);Texture;Texture SE;Diagnosis"]
    for row in rows:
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
    user.window.resize(1366, 720)
    QCursor.setPos(0, 2000)  # or what lies under it is drawn lit

    def shoot(name, widget=user.window):
        QTest.qWait(300)
        user.settle()
        widget.grab().save(str(MANUAL / "images" / f"{name}.png"), quality=0)

    shoot("start")
    user.click("The paper's 24 flowers")
    user.find("Iteration").setValue(12)
    shoot("swarm")
    user.menu("File > Examples > Oils")
    user.tab("Explore")
    user.click("Spectra")
    shoot("spectra")
    user.menu("File > Examples > Screening")
    user.tab("Screening")
    shoot("pareto")
    user.menu("File > Examples > Tumours")
    shoot("overview")
    user.tab("Memberships")
    user.click("Only the undecided")
    user.click_cell("Verdicts", list(user.find("Verdicts").sheet["warning"]).index("too uncertain"), 0)
    shoot("verdicts")
    user.tab("Evaluate")
    user.click("Evaluate")
    shoot("evaluate")
    user.menu("File > Open…", lab_file(folder / "biopsies.csv", range(15, 215)))
    shoot("import", user.window.findChild(QDialog))
    user.click("Open")
    user.click("Run")
    user.tab("Classify")
    new = lab_file(folder / "new.csv", range(300, 312))
    new.write_text(new.read_text("utf-8") + "\n0312;13,10;0,31;192,00;1,10;benign", "utf-8")
    user.click("Classify a file…", new)
    user.click_cell("Predictions", 12, 0)
    shoot("classify")
    user.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))

; The Windows installer. installer/build.py compiles it. It installs for one user, with no administrator rights.
[Setup]
AppName=Penumbra
AppVersion={#Version}
; The usual folder for one user's programs. Its short name, {autopf}, is unknown to wine.
DefaultDirName={localappdata}\Programs\Penumbra
PrivilegesRequired=lowest
DisableProgramGroupPage=yes
ArchitecturesInstallIn64BitMode=x64compatible
ChangesAssociations=yes
LicenseFile=..\LICENSE
SetupIconFile=..\build\icon.ico
UninstallDisplayIcon={app}\penumbra-window.exe
OutputDir=..\dist
Compression=lzma2
SolidCompression=yes

[InstallDelete]
Type: filesandordirs; Name: "{app}\_internal"

[Files]
Source: "..\dist\penumbra\*"; DestDir: "{app}"; Flags: recursesubdirs ignoreversion

[Icons]
Name: "{autoprograms}\Penumbra"; Filename: "{app}\penumbra-window.exe"

[Registry]
Root: HKA; Subkey: "Software\Classes\.penumbra"; ValueType: string; ValueData: "Penumbra.Project"; Flags: uninsdeletekey
Root: HKA; Subkey: "Software\Classes\Penumbra.Project"; ValueType: string; ValueData: "Penumbra project"; Flags: uninsdeletekey
Root: HKA; Subkey: "Software\Classes\Penumbra.Project\DefaultIcon"; ValueType: string; ValueData: "{app}\penumbra-window.exe,0"
Root: HKA; Subkey: "Software\Classes\Penumbra.Project\shell\open\command"; ValueType: string; ValueData: """{app}\penumbra-window.exe"" ""%1"""

[UninstallDelete]
; The solvers' machine code is made after the files are installed.
Type: filesandordirs; Name: "{app}\_internal"
Type: dirifempty; Name: "{app}"

[Run]
Filename: "{app}\penumbra-window.exe"; Parameters: "--compile"; StatusMsg: "Compiling the solvers for this computer..."
Filename: "{app}\penumbra-window.exe"; Description: "Open Penumbra"; Flags: postinstall nowait skipifsilent

<?xml version="1.0" encoding="UTF-8"?>
<!-- Unlike Doxygen's default, a page starts with its whole description, and a header's page omits its includes. -->
<doxygenlayout version="1.0">
  <class>
    <includes/>
    <detaileddescription title="Description"/>
    <inheritancegraph/>
    <memberdecl>
      <nestedclasses/>
      <publictypes/>
      <publicstaticmethods/>
      <publicmethods/>
      <publicstaticattributes/>
      <publicattributes/>
      <protectedmethods/>
      <friends/>
      <membergroups/>
    </memberdecl>
    <memberdef>
      <typedefs/>
      <enums/>
      <constructors/>
      <functions/>
      <related/>
      <variables/>
    </memberdef>
    <allmemberslink/>
  </class>
  <file>
    <detaileddescription title="Description"/>
    <memberdecl>
      <classes/>
      <defines/>
      <typedefs/>
      <enums/>
      <functions/>
      <variables/>
    </memberdecl>
    <memberdef>
      <defines/>
    </memberdef>
  </file>
</doxygenlayout>
